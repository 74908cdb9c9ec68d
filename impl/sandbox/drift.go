package sandbox

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/docker/go-units"

	"github.com/hermes-conformance/hermes-conformance/impl/config"
)

// hermesMounts is where Hermes Agent adds mounts that no setting asks for.
const hermesMounts = homeDir + "/.hermes/"

// differences are phrases about a container.
type differences []string

func (d *differences) note(differs bool, format string, args ...any) {
	if differs {
		*d = append(*d, fmt.Sprintf(format, args...))
	}
}

// review warns of what a new container would put right and, apart from that, of
// what the engine does not apply. image is the configured one, or zero.
func (p plan) review(c, image inspected) (warnings differences) {
	// What a container lacks although it was asked for, a new one would lack too.
	asked := c.Config.Labels[labelSettings] == p.digest()
	var drift differences
	limit := func(name string, has, want float64, unit string, flags ...string) {
		ignored := has == 0 && asked
		differs := math.Abs(has-want) > 1e-3 && !p.extra.has(flags...)
		warnings.note(differs && ignored, "the engine does not apply the %s limit, so container %s has none", name, short(c.ID))
		drift.note(differs && !ignored, "its %s limit is %.8g%s, not %.8g", name, has, unit, want)
	}
	limit("CPU", float64(c.HostConfig.NanoCpus)/1e9, p.cfg.CPU, "", "cpus", "cpu-quota", "cpu-period")
	limit("memory", float64(c.HostConfig.Memory>>20), float64(p.cfg.MemoryMB), " MB", "memory")
	limit("PID", float64(c.HostConfig.PidsLimit), pidLimit, "", "pids-limit")

	// Other drivers, such as those of the containerd store, accept a size and ignore it.
	enforces := slices.Contains([]string{"overlay2", "overlay", "btrfs", "zfs", "devicemapper", "vfs"}, c.Driver)
	if disk := c.HostConfig.StorageOpt["size"]; disk != "" && enforces {
		has, _ := units.RAMInBytes(disk)
		limit("disk", float64(has>>20), float64(p.cfg.DiskMB), " MB", "storage-opt")
	} else {
		warnings.note(disk != "" && p.extra.has("storage-opt") || p.choosesDisk(),
			"container %s has no disk limit, which only some storage drivers apply (container_disk: 0 asks for none)", short(c.ID))
	}

	renamed := imageName(c.Config.Image) != imageName(p.cfg.Image)
	drift.note(renamed && !asked, "its image is %s, not %s", c.Config.Image, p.cfg.Image)
	drift.note(!renamed && !absentOr(image.ID, c.Image), "the image %s has changed since it was made", p.cfg.Image)
	for _, m := range c.Mounts {
		_, err := os.Stat(m.Source)
		drift.note(os.IsNotExist(err) && slices.Contains(p.folders, m.Source), "its folder %s has been deleted", m.Source)
	}
	has, want := c.network(), p.network()
	differs := has != want && (want != "" || has == noNetwork || has == "host")
	drift.note(differs && (!asked || want == noNetwork), "its network is %s, not %s", has, cmp.Or(want, "the default"))
	if !asked {
		drift = append(drift, p.drift(c, image)...)
		drift.note(len(drift) == 0 && c.Config.Labels[labelSettings] != "", "it was made with other settings, such as docker_env or docker_extra_args")
	}
	warnings.note(len(drift) > 0, "container %s differs from the settings: %s. Remove it to apply them.", short(c.ID), strings.Join(drift, "; "))
	return warnings
}

// choosesDisk is false for the default limit, which most engines refuse.
func (p plan) choosesDisk() bool {
	setting, _ := p.cfg.Get("container_disk") // The key exists.
	return p.cfg.DiskMB > 0 && (setting.Source != config.Source{} || p.cfg.DiskMB != config.Default().DiskMB)
}

// drift lists what shows of a container that was made from other settings, or
// by another program.
func (p plan) drift(c, image inspected) (found differences) {
	h := c.HostConfig
	user := cmp.Or(p.extra.last("user"), p.user(), image.Config.User)
	found.note(c.Config.User != user && c.Config.User != "0:0" && image.ID != "", "its user is %q, not %q", c.Config.User, user)
	shm, _ := units.RAMInBytes(p.cfg.ShmSize)
	found.note(shm > 0 && shm != h.ShmSize && !p.extra.has("shm-size", "ipc"), "its /dev/shm is not %s", p.cfg.ShmSize)
	tmp := h.Tmpfs["/tmp"]
	found.note(tmp != "" && !slices.Contains(strings.Split(tmp, ","), "exec") && !p.extra.mounts("/tmp"), "its /tmp is not mounted exec")
	hardened := !h.Privileged && strings.Contains(strings.Join(h.SecurityOpt, " "), "no-new-privileges")
	found.note(!hardened && len(p.cfg.ExtraArgs) == 0, "its privileges are not limited")
	found.note(c.Config.Labels[labelSettings] == "" && len(p.cfg.ExtraArgs) > 0, "it does not tell whether it has the docker_extra_args")
	return append(found, p.mountDrift(c)...)
}

func (p plan) mountDrift(c inspected) (found differences) {
	wanted := slices.DeleteFunc(slices.Clone(p.mounts), func(m mount) bool { return m.source == "" })
	for _, has := range c.Mounts {
		i := slices.IndexFunc(wanted, func(m mount) bool {
			readOnly := slices.Contains(strings.Split(m.options, ","), "ro")
			return m.target == has.Destination && readOnly != has.RW && (m.source == has.Name || sameFolder(m.source, has.Source))
		})
		if i >= 0 {
			wanted = slices.Delete(wanted, i, i+1)
		}
		found.note(i < 0 && has.Type == "bind" && !strings.HasPrefix(has.Destination, hermesMounts) && !p.extra.mounts(has.Destination),
			"it has a mount of %s at %s", has.Source, has.Destination)
	}
	for _, m := range wanted {
		found = append(found, "it lacks the mount "+m.args()[1])
	}
	return found
}

// sameFolder allows for links, and for the prefix of Docker Desktop's machine.
func sameFolder(wanted, reported string) bool {
	resolve := func(path string) string {
		path, _ = filepath.Abs(path)
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return resolved
		}
		return path
	}
	return resolve(wanted) == resolve(strings.TrimPrefix(reported, "/host_mnt"))
}

// imageName drops the parts of a name that Podman adds to what it was given.
func imageName(name string) string {
	for _, prefix := range []string{"localhost/", "docker.io/", "library/"} {
		name = strings.TrimPrefix(name, prefix)
	}
	return strings.TrimSuffix(name, ":latest")
}
