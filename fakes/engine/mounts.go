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

	"github.com/hermes-conformance/hermes-conformance/fakes/internal/api"
)

const (
	propagationModes = "private rprivate shared rshared slave rslave"
	otherModes       = "ro rw z Z nocopy consistent cached delegated"
)

// mountPoints checks a container's mounts and describes them as inspect does,
// which leaves out those of HostConfig.Tmpfs.
func mountPoints(spec api.Create) ([]api.MountPoint, error) {
	points := []api.MountPoint{}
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
		point, err := describeMount(api.Mount{Type: "volume", Target: target})
		if err != nil {
			return nil, err
		}
		if !taken[point.Destination] {
			points = append(points, point)
		}
	}
	return points, nil
}

func parseBind(bind string) (api.MountPoint, error) {
	parts := strings.Split(bind, ":")
	if len(parts) > 3 || parts[0] == "" {
		return api.MountPoint{}, fmt.Errorf("invalid volume specification: '%s'", bind)
	}
	if len(parts) == 1 {
		parts = []string{"", bind}
	}
	m, mode := api.Mount{Type: "volume", Source: parts[0], Target: parts[1]}, strings.Join(parts[2:], "")
	if path.IsAbs(m.Source) {
		m.Type = "bind"
	}
	for word := range strings.FieldsFuncSeq(mode, func(r rune) bool { return r == ',' }) {
		m.ReadOnly = m.ReadOnly || word == "ro"
		if slices.Contains(strings.Fields(propagationModes), word) {
			m.BindOptions = object{"Propagation": word}
		} else if !slices.Contains(strings.Fields(otherModes), word) {
			return api.MountPoint{}, fmt.Errorf("invalid mode: %s", mode)
		}
	}
	point, err := describeMount(m)
	if err != nil {
		return point, fmt.Errorf("invalid volume specification: '%s': invalid mount config for type %q: %w", bind, m.Type, err)
	}
	point.Mode = cmp.Or(mode, point.Mode)
	return point, nil
}

func describeMount(m api.Mount) (api.MountPoint, error) {
	point := api.MountPoint{Type: m.Type, Destination: path.Clean(m.Target), RW: !m.ReadOnly}
	switch m.Type {
	case "bind":
		propagation, _ := m.BindOptions["Propagation"].(string)
		point.Source, point.Propagation = path.Clean(m.Source), cmp.Or(propagation, "rprivate")
	case "volume":
		point.Name, point.Driver = cmp.Or(m.Source, newID()), "local"
		point.Source = "/var/lib/docker/volumes/" + point.Name + "/_data"
		if m.Source != "" {
			point.Mode = "z"
		}
		if !api.ValidName(point.Name) {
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
func checkSource(m api.Mount) error {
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
