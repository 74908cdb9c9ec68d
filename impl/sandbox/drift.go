package sandbox

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
)

// hermesMounts is where Hermes Agent adds mounts that no setting asks for.
const hermesMounts = homeDir + "/.hermes/"

// drift lists how a container differs from the plan. What the extra arguments
// may have overridden is not judged.
func (p plan) drift(c inspected) []string {
	var found []string
	if imageName(c.Config.Image) != imageName(p.cfg.Image) {
		found = append(found, fmt.Sprintf("its image is %s, not %s", c.Config.Image, p.cfg.Image))
	}
	if cpu := float64(c.HostConfig.NanoCpus) / 1e9; math.Abs(cpu-p.cfg.CPU) > 1e-3 && !p.overrides("--cpus") {
		found = append(found, fmt.Sprintf("its CPU limit is %g, not %g", cpu, p.cfg.CPU))
	}
	if memory := c.HostConfig.Memory >> 20; memory != int64(p.cfg.MemoryMB) && !p.overrides("--memory", "-m") {
		found = append(found, fmt.Sprintf("its memory limit is %d MB, not %d", memory, p.cfg.MemoryMB))
	}
	if disk := c.HostConfig.StorageOpt["size"]; !absentOr(disk, megabytes(p.cfg.DiskMB)) && !p.overrides("--storage-opt") {
		found = append(found, fmt.Sprintf("its disk limit is %s, not %s", disk, megabytes(p.cfg.DiskMB)))
	}
	if mode := c.HostConfig.NetworkMode; p.offline() && mode != noNetwork {
		found = append(found, fmt.Sprintf("it has the network %s, though docker_network is off", mode))
	}
	return append(found, p.mountDrift(c)...)
}

func (p plan) mountDrift(c inspected) []string {
	var found []string
	wanted := slices.DeleteFunc(slices.Clone(p.mounts), func(m mount) bool { return m.source == "" })
	for _, has := range c.Mounts {
		i := slices.IndexFunc(wanted, func(m mount) bool {
			readOnly := slices.Contains(strings.Split(m.options, ","), "ro")
			return m.target == has.Destination && readOnly != has.RW && (m.source == has.Name || sameFolder(m.source, has.Source))
		})
		switch {
		case i >= 0:
			wanted = slices.Delete(wanted, i, i+1)
		case has.Type == "bind" && !strings.HasPrefix(has.Destination, hermesMounts) && !p.overrides("--volume", "-v", "--mount"):
			found = append(found, fmt.Sprintf("it has a mount of %s at %s", has.Source, has.Destination))
		}
	}
	for _, m := range wanted {
		found = append(found, "it lacks the mount "+m.args()[1])
	}
	return found
}

func (p plan) overrides(flags ...string) bool {
	return slices.ContainsFunc(p.cfg.ExtraArgs, func(arg string) bool {
		return slices.ContainsFunc(flags, func(flag string) bool { return strings.HasPrefix(arg, flag) })
	})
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
