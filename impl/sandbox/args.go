package sandbox

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// pidLimit leaves room for some hundred commands at once, at three processes each.
const pidLimit = 1024

// quirks are what an engine or an image needs beyond the settings. The zero
// value suits Docker as root.
type quirks struct {
	podman, rootless, selinux        bool
	noCPU, noMemory, noPids, noQuota bool
	// noEntrypoint leaves out the image's entrypoint, and registry completes its name.
	noEntrypoint bool
	registry     string
	// ownInit is set for an image whose init has to be the first process.
	ownInit bool
}

// quirks asks the engine. One that does not tell is taken to have none.
func (e engine) quirks(ctx context.Context) quirks {
	info := struct {
		SecurityOptions                     []string
		CPUCfsQuota, MemoryLimit, PidsLimit bool
		// Host is Podman's alone.
		Host *struct {
			CgroupVersion     string
			CgroupControllers []string
			Security          struct{ Rootless, SELinuxEnabled bool }
		}
	}{CPUCfsQuota: true, MemoryLimit: true, PidsLimit: true}
	if out, err := e.call(ctx, examineLimit, "info", "--format", "{{json .}}"); err != nil || json.Unmarshal([]byte(out), &info) != nil {
		return quirks{}
	}
	if h := info.Host; h != nil {
		lacks := func(controller string) bool {
			return h.Security.Rootless && (h.CgroupVersion == "v1" || !slices.Contains(h.CgroupControllers, controller))
		}
		return quirks{podman: true, rootless: h.Security.Rootless, selinux: h.Security.SELinuxEnabled,
			noCPU: lacks("cpu"), noMemory: lacks("memory"), noPids: lacks("pids")}
	}
	return quirks{rootless: slices.Contains(info.SecurityOptions, "name=rootless"), selinux: slices.Contains(info.SecurityOptions, "name=selinux"),
		noCPU: !info.CPUCfsQuota, noMemory: !info.MemoryLimit, noPids: !info.PidsLimit}
}

// hasOwnInit recognizes s6-overlay, in an image that the engine already has.
func (e engine) hasOwnInit(ctx context.Context, p plan) bool {
	out, _ := e.call(ctx, examineLimit, "image", "inspect", "--format", "{{json .Config.Entrypoint}}", p.cfg.Image)
	var entrypoint []string
	_ = json.Unmarshal([]byte(out), &entrypoint) // An image that does not tell has none.
	return len(entrypoint) > 0 && !p.extra.has("entrypoint") &&
		(entrypoint[0] == "/init" || entrypoint[0] == "/package/admin/s6-overlay/command/init")
}

// createArgs returns the CLI's arguments for making the container.
func (p plan) createArgs(name string, q quirks) []string {
	dir := p.dir
	if q.podman && dir != homeDir && dir != workspaceDir {
		dir = "/" // Podman refuses one that is missing. The start makes it.
	}
	args := []string{"create", "--name", name, "--workdir", dir, "--label", labelSettings + "=" + p.digest()}
	for _, label := range p.labels() {
		args = append(args, "--label", label)
	}
	args = append(args, p.settingArgs(q)...)
	if p.optOut {
		return append(args, "sh", "-c", awaitTether)
	}
	return append(args, "sleep", "infinity")
}

// digest is equal for plans that ask the same of a container.
func (p plan) digest() string { return digest(p.settingArgs(quirks{noQuota: true})...) }

func (p plan) settingArgs(q quirks) []string {
	var args []string
	add := func(wanted bool, words ...string) {
		if wanted {
			args = append(args, words...)
		}
	}
	add(!q.ownInit, "--init")
	// Any other home would not persist, and a user that the image does not know would have none.
	args = append(args, "--security-opt", "no-new-privileges", "--cap-drop", "ALL", "--env", "HOME="+homeDir)
	capabilities := []string{"DAC_OVERRIDE", "CHOWN", "FOWNER"}
	if user := p.user(); user != "" {
		if q.rootless && !q.podman {
			user = "0:0" // That is the host's user there.
		}
		args = append(args, "--user", user)
		add(q.rootless && q.podman && !p.extra.has("userns"), "--userns", "keep-id")
	} else {
		// Package managers and entry points need these to give up root.
		capabilities = append(capabilities, "SETUID", "SETGID")
	}
	for _, capability := range capabilities {
		add(!p.extra.drops(capability), "--cap-add", capability)
	}
	add(!q.noPids, "--pids-limit", strconv.Itoa(pidLimit))
	add(p.cfg.CPU > 0 && !q.noCPU && !p.extra.has("cpu-quota", "cpu-period"), "--cpus", strconv.FormatFloat(p.cfg.CPU, 'f', -1, 64))
	add(p.cfg.MemoryMB > 0 && !q.noMemory, "--memory", megabytes(p.cfg.MemoryMB))
	add(p.cfg.DiskMB > 0 && !q.noQuota, "--storage-opt", "size="+megabytes(p.cfg.DiskMB))
	add(p.cfg.ShmSize != "" && !p.extra.has("ipc"), "--shm-size", p.cfg.ShmSize)
	add(p.cfg.NoNetwork && !p.extra.has("network", "net"), "--network", noNetwork)
	add(q.noEntrypoint, "--entrypoint=")
	for _, m := range p.mounts {
		if q.selinux && m.source != "" && !m.verbatim {
			m.options = "z"
		}
		if q.ownInit && m.target == "/run" && m.source == "" {
			m.options = strings.Replace(m.options, "noexec", "exec", 1) // Its second stage runs from there.
		}
		args = append(args, m.args()...)
	}
	for _, name := range slices.Sorted(maps.Keys(p.cfg.Env)) {
		args = append(args, "--env", name+"="+p.cfg.Env[name])
	}
	args = append(args, p.cfg.ExtraArgs...)
	return append(args, q.registry+p.cfg.Image)
}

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
