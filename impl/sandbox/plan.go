package sandbox

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hermes-conformance/hermes-conformance/impl/config"
)

const (
	workspaceDir = "/workspace"
	homeDir      = "/root"
	noNetwork    = "none"
	// pidLimit leaves room for some hundred commands at once, at three processes each.
	pidLimit = "1024"
)

// plan is the container that the settings describe for one task.
type plan struct {
	identity
	owner Task
	cfg   config.Config
	// dir is where commands start.
	dir    string
	mounts []mount
	// folders are the host folders to make before the container.
	folders []string
}

// mount is a host folder or a volume, or a tmpfs if it has no source.
type mount struct{ source, target, options string }

func newPlan(cfg config.Config, owner Task, launchDir, attached string) (plan, error) {
	p := plan{identity: identify(cfg, owner), owner: owner, cfg: cfg, dir: config.DefaultCwd}
	for _, volume := range cfg.Volumes {
		source, rest, ok := strings.Cut(strings.TrimSpace(volume), ":")
		target, options, _ := strings.Cut(rest, ":")
		if !ok || source == "" || !path.IsAbs(target) {
			return p, fmt.Errorf("terminal.docker_volumes: %q is not HOST:CONTAINER[:ro] with an absolute path in the container", volume)
		}
		p.mounts = append(p.mounts, mount{source, path.Clean(target), options})
	}
	if err := p.placeCwd(launchDir, attached); err != nil {
		return p, err
	}
	if cfg.ContainerPersistent {
		p.addFolder("home", homeDir)
		p.addFolder("workspace", workspaceDir)
	} else {
		p.add(mount{"", workspaceDir, "rw,exec,size=10g"})
		p.add(mount{"", homeDir, "rw,exec,size=1g"})
		p.add(mount{"", "/home", "rw,exec,size=1g"})
	}
	p.add(mount{"", "/tmp", "rw,nosuid,size=512m"})
	p.add(mount{"", "/var/tmp", "rw,noexec,nosuid,size=256m"})
	p.add(mount{"", "/run", "rw,noexec,nosuid,size=64m"})
	return p, nil
}

// add reports whether it added the mount: the first one on a target wins.
func (p *plan) add(m mount) bool {
	taken := slices.ContainsFunc(p.mounts, func(other mount) bool { return other.target == m.target })
	if !taken {
		p.mounts = append(p.mounts, m)
	}
	return !taken
}

func (p *plan) addFolder(name, target string) {
	folder := filepath.Join(p.cfg.SandboxDir, "docker", p.folder(), name)
	if p.add(mount{source: folder, target: target}) {
		p.folders = append(p.folders, folder)
	}
}

// placeCwd reads cwd as a folder in the container or, when asked to mount it,
// as one on the host. A session's own container gets the attached one or none.
func (p *plan) placeCwd(launchDir, attached string) error {
	cwd := p.cfg.Cwd
	if path.IsAbs(cwd) {
		p.dir = cwd
	}
	if !p.cfg.MountCwd {
		return nil
	}
	if p.owner.Session != "" {
		cwd, launchDir, p.dir = attached, "", workspaceDir
	}
	// These two name the container's own folders, and never the host's.
	if cwd == homeDir || cwd == workspaceDir {
		cwd = ""
	}
	if !filepath.IsAbs(cwd) {
		if launchDir == "" {
			return nil
		}
		cwd = filepath.Join(launchDir, cwd)
	}
	if info, err := os.Stat(cwd); err != nil || !info.IsDir() {
		return fmt.Errorf("terminal.docker_mount_cwd_to_workspace is on, but %s is not a folder on this host: correct terminal.cwd, or the folder attached to the session", cwd)
	}
	p.add(mount{source: filepath.Clean(cwd), target: workspaceDir})
	p.dir = workspaceDir
	return nil
}

// createArgs returns the CLI's arguments for making the container.
func (p plan) createArgs(name string, quota bool) []string {
	args := []string{"create", "--name", name, "--workdir", p.dir, "--init",
		"--security-opt", "no-new-privileges", "--pids-limit", pidLimit,
		"--cap-drop", "ALL", "--cap-add", "DAC_OVERRIDE", "--cap-add", "CHOWN", "--cap-add", "FOWNER"}
	if p.cfg.RunAsHostUser {
		args = append(args, "--user", fmt.Sprintf("%d:%d", os.Getuid(), os.Getgid()))
	} else {
		// Package managers and entry points need these to give up root.
		args = append(args, "--cap-add", "SETUID", "--cap-add", "SETGID")
	}
	for _, label := range p.labels() {
		args = append(args, "--label", label)
	}
	if p.cfg.CPU > 0 {
		args = append(args, "--cpus", strconv.FormatFloat(p.cfg.CPU, 'f', -1, 64))
	}
	if p.cfg.MemoryMB > 0 {
		args = append(args, "--memory", megabytes(p.cfg.MemoryMB))
	}
	if quota {
		args = append(args, "--storage-opt", "size="+megabytes(p.cfg.DiskMB))
	}
	if p.cfg.ShmSize != "" && p.cfg.ShmSize != "0" {
		args = append(args, "--shm-size", p.cfg.ShmSize)
	}
	if p.offline() {
		args = append(args, "--network", noNetwork)
	}
	for _, m := range p.mounts {
		args = append(args, m.args()...)
	}
	for _, name := range slices.Sorted(maps.Keys(p.cfg.Env)) {
		args = append(args, "--env", name+"="+p.cfg.Env[name])
	}
	args = append(args, p.cfg.ExtraArgs...)
	if p.optOut {
		return append(args, p.cfg.Image, "sh", "-c", awaitTether)
	}
	return append(args, p.cfg.Image, "sleep", "infinity")
}

// offline reports whether docker_network is off, and is not overridden.
func (p plan) offline() bool { return p.cfg.NoNetwork && !p.overrides("--net") }

func (m mount) args() []string {
	switch {
	case m.source == "":
		return []string{"--tmpfs", m.target + ":" + m.options}
	case strings.Contains(m.source, ":"): // --volume cannot say this, and --mount takes CSV.
		return []string{"--mount", `type=bind,"source=` + strings.ReplaceAll(m.source, `"`, `""`) + `",target=` + m.target}
	}
	return []string{"--volume", strings.TrimSuffix(m.source+":"+m.target+":"+m.options, ":")}
}

func megabytes(n int) string { return strconv.Itoa(n) + "m" }
