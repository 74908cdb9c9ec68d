package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-conformance/hermes-conformance/impl/config"
)

const (
	workspaceDir = "/workspace"
	homeDir      = "/root"
	noNetwork    = "none"
)

// plan is the container that the settings describe for one task.
type plan struct {
	identity
	// opener is the task whose open made the plan.
	owner, opener Task
	cfg           config.Config
	extra         overrides
	// dir is where commands start.
	dir    string
	mounts []mount
	// folders are the host folders to make before the container.
	folders []string
	// warnings name the settings that no container would apply.
	warnings []string
}

// mount is a host folder or a volume, or a tmpfs if it has no source. A verbatim
// one is from docker_volumes.
type mount struct {
	source, target, options string
	verbatim                bool
}

func (m *Manager) planFor(cfg config.Config, owner, opener Task) (plan, error) {
	if strings.HasPrefix(opener.Image, "-") {
		return plan{}, fmt.Errorf("%q is not an image name", opener.Image)
	}
	if opener.Session == "" && !opener.Subagent {
		cfg.Image = cmp.Or(opener.Image, cfg.Image)
	}
	p, err := newPlan(cfg, owner, m.options.LaunchDir, opener.Folder)
	p.opener = opener
	return p, err
}

func newPlan(cfg config.Config, owner Task, launchDir, attached string) (plan, error) {
	p := plan{identity: identify(cfg, owner), owner: owner, cfg: cfg, extra: readOverrides(cfg.ExtraArgs), dir: config.DefaultCwd}
	for _, volume := range cfg.Volumes {
		source, rest, ok := strings.Cut(strings.TrimSpace(volume), ":")
		target, options, _ := strings.Cut(rest, ":")
		if !ok || source == "" || !path.IsAbs(target) {
			return p, fmt.Errorf("terminal.docker_volumes: %q is not HOST:CONTAINER[:ro] with an absolute path in the container", volume)
		}
		p.request(mount{source, path.Clean(target), options, true})
	}
	if err := p.placeCwd(launchDir, attached); err != nil {
		return p, err
	}
	p.dir = cmp.Or(p.extra.last("workdir"), p.dir)
	if cfg.ContainerPersistent {
		p.addFolder("home", homeDir)
		p.addFolder("workspace", workspaceDir)
	} else {
		p.add(mount{target: workspaceDir, options: "rw,exec,mode=1777,size=10g"})
		p.add(mount{target: homeDir, options: "rw,exec,mode=1777,size=1g"})
	}
	p.add(mount{target: "/tmp", options: "rw,exec,nosuid,size=512m"})
	p.add(mount{target: "/var/tmp", options: "rw,noexec,nosuid,size=256m"})
	p.add(mount{target: "/run", options: "rw,noexec,nosuid,size=64m"})
	if cfg.NoNetwork && p.network() != noNetwork {
		p.warn("docker_network is off, but docker_extra_args give the container the network %s", p.network())
	}
	return p, nil
}

func (p *plan) warn(format string, args ...any) {
	p.warnings = append(p.warnings, fmt.Sprintf(format, args...))
}

// add reports whether it added the mount: the extra arguments win, and then the
// first one on a target.
func (p *plan) add(m mount) bool {
	taken := p.taken(m.target)
	if !taken {
		p.mounts = append(p.mounts, m)
	}
	return !taken
}

func (p *plan) taken(target string) bool {
	return p.extra.mounts(target) || slices.ContainsFunc(p.mounts, func(m mount) bool { return m.target == target })
}

// request adds a mount that a setting asks for by name.
func (p *plan) request(m mount) {
	if !p.add(m) {
		p.warn("%s is not mounted, because docker_volumes or docker_extra_args put something else at %s", m.source, m.target)
	}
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
	if rest, ok := strings.CutPrefix(cwd+"/", "~/"); ok && !p.cfg.MountCwd {
		cwd = path.Join(cmp.Or(p.cfg.Env["HOME"], homeDir), rest)
	}
	if path.IsAbs(cwd) {
		p.dir = cwd
	} else if cwd != "" && !p.cfg.MountCwd {
		p.warn("cwd %s is not an absolute path in the container, so commands start in %s", cwd, p.dir)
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
		if _, err := os.Stat(launchDir); err != nil {
			if p.owner.Session == "" || cwd != "" {
				p.warn("docker_mount_cwd_to_workspace mounts nothing: there is no launch folder, and no absolute path names another")
			}
			return nil
		}
		cwd = filepath.Join(launchDir, cwd)
	}
	if info, err := os.Stat(cwd); err != nil || !info.IsDir() {
		return fmt.Errorf("terminal.docker_mount_cwd_to_workspace is on, but %s is not a folder on this host: correct terminal.cwd, or the folder attached to the session", cwd)
	}
	p.request(mount{source: filepath.Clean(cwd), target: workspaceDir})
	p.dir = workspaceDir
	return nil
}

// network is the one to ask for, or "" for the engine's default.
func (p plan) network() string {
	chosen := cmp.Or(p.extra.last("network"), p.extra.last("net"))
	if chosen == "" && p.cfg.NoNetwork {
		return noNetwork
	}
	return chosen
}

// user is the host's ids, if the container is to run with them.
func (p plan) user() string {
	if !p.cfg.RunAsHostUser || p.extra.has("user") {
		return ""
	}
	return fmt.Sprintf("%d:%d", os.Getuid(), os.Getgid())
}
