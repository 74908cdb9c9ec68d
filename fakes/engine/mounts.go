package engine

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	docker "github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/mount"
)

const otherModes = "ro rw z Z nocopy consistent cached delegated"

// mountPoints checks a container's mounts and describes them as inspect does,
// which leaves out those of HostConfig.Tmpfs.
func mountPoints(spec createRequest) ([]docker.MountPoint, error) {
	points := []docker.MountPoint{}
	for _, bind := range spec.HostConfig.Binds {
		point, err := parseBind(bind)
		if err != nil {
			return nil, err
		}
		points = append(points, point)
	}
	for _, m := range spec.HostConfig.Mounts {
		point, err := describeMount(m)
		if err = cmp.Or(err, checkSource(m)); err != nil {
			return nil, fmt.Errorf("invalid mount config for type %q: %w", m.Type, err)
		}
		points = append(points, point)
	}
	taken := map[string]bool{}
	for target := range spec.HostConfig.Tmpfs {
		if err := checkTarget(target); err != nil {
			return nil, err
		}
		taken[path.Clean(target)] = true
	}
	for _, point := range points {
		if taken[point.Destination] {
			return nil, daemonError("Duplicate mount point: " + point.Destination)
		}
		taken[point.Destination] = true
	}
	for _, target := range slices.Sorted(maps.Keys(spec.Volumes)) {
		point, err := describeMount(mount.Mount{Type: "volume", Target: target})
		if err != nil {
			return nil, err
		}
		if !taken[point.Destination] {
			points = append(points, point)
		}
	}
	return points, nil
}

func parseBind(bind string) (docker.MountPoint, error) {
	parts := strings.Split(bind, ":")
	if len(parts) > 3 || parts[0] == "" {
		return docker.MountPoint{}, fmt.Errorf("invalid volume specification: '%s'", bind)
	}
	if len(parts) == 1 {
		parts = []string{"", bind}
	}
	m, mode := mount.Mount{Type: "volume", Source: parts[0], Target: parts[1]}, strings.Join(parts[2:], "")
	if path.IsAbs(m.Source) {
		m.Type = "bind"
	}
	for word := range strings.FieldsFuncSeq(mode, func(r rune) bool { return r == ',' }) {
		m.ReadOnly = m.ReadOnly || word == "ro"
		if slices.Contains(mount.Propagations, mount.Propagation(word)) {
			m.BindOptions = &mount.BindOptions{Propagation: mount.Propagation(word)}
		} else if !slices.Contains(strings.Fields(otherModes), word) {
			return docker.MountPoint{}, fmt.Errorf("invalid mode: %s", mode)
		}
	}
	point, err := describeMount(m)
	if err != nil {
		return point, fmt.Errorf("invalid volume specification: '%s': invalid mount config for type %q: %w", bind, m.Type, err)
	}
	point.Mode = cmp.Or(mode, point.Mode)
	return point, nil
}

func describeMount(m mount.Mount) (docker.MountPoint, error) {
	point := docker.MountPoint{Type: m.Type, Destination: path.Clean(m.Target), RW: !m.ReadOnly}
	switch m.Type {
	case "bind":
		propagation := cmp.Or(m.BindOptions, &mount.BindOptions{}).Propagation
		point.Source, point.Propagation = path.Clean(m.Source), cmp.Or(propagation, "rprivate")
	case "volume":
		point.Name, point.Driver = cmp.Or(m.Source, newID()), localDriver
		point.Source = volumePath(point.Name)
		if m.Source != "" {
			point.Mode = "z"
		}
		if !validName.MatchString(point.Name) {
			return point, fmt.Errorf("%q includes invalid characters for a local volume name", m.Source)
		}
	case "tmpfs":
	default:
		return point, errors.New("mount type unknown")
	}
	return point, checkTarget(m.Target)
}

func checkTarget(target string) error {
	if !path.IsAbs(target) {
		return fmt.Errorf("invalid mount path: '%s' mount path must be absolute", target)
	}
	if path.Clean(target) == "/" {
		return errors.New("invalid specification: destination can't be '/'")
	}
	return nil
}

// checkSource is the engine's only look at the host. Unlike an entry of Binds,
// a bind in Mounts needs a source that exists.
func checkSource(m mount.Mount) error {
	if m.Type != "bind" {
		return nil
	}
	if !path.IsAbs(m.Source) {
		return fmt.Errorf("invalid mount path: '%s' mount path must be absolute", m.Source)
	}
	if _, err := os.Stat(m.Source); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("bind source path does not exist: %s", m.Source)
	}
	return nil
}
