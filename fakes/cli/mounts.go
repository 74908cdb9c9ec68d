package cli

import (
	"encoding/csv"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/docker/go-units"

	"github.com/hermes-conformance/hermes-conformance/fakes/internal/api"
)

// finishVolumes sorts the --volume flags into binds and anonymous volumes.
func (c *creation) finishVolumes() error {
	c.Volumes = map[string]struct{}{}
	for _, volume := range c.volumes {
		parts := strings.Split(volume, ":")
		switch {
		case slices.Contains(parts, ""):
			return fmt.Errorf("invalid spec: %s: empty section between colons", volume)
		case len(parts) > 3:
			return fmt.Errorf("invalid spec: %s: too many colons", volume)
		case len(parts) == 1:
			c.Volumes[volume] = struct{}{}
			continue
		}
		parts[0] = c.session.absolute(parts[0])
		if bind := strings.Join(parts, ":"); !slices.Contains(c.HostConfig.Binds, bind) {
			c.HostConfig.Binds = append(c.HostConfig.Binds, bind)
		}
	}
	return nil
}

// absolute resolves a source that starts with a dot. Any other relative source names a volume.
func (s *session) absolute(source string) string {
	if strings.HasPrefix(source, ".") {
		if abs, err := filepath.Abs(s.path(source)); err == nil {
			return abs
		}
	}
	return source
}

func (s *session) parseMount(text string) (api.Mount, error) {
	m := api.Mount{Type: "volume", BindOptions: map[string]any{}, TmpfsOptions: map[string]any{}}
	fields, err := csv.NewReader(strings.NewReader(text)).Read()
	if err != nil {
		return m, err
	}
	for _, field := range fields {
		if err := s.setMountField(&m, field); err != nil {
			return m, err
		}
	}
	switch {
	case m.Target == "":
		return m, errors.New("target is required")
	case len(m.BindOptions) > 0 && m.Type != "bind":
		return m, fmt.Errorf("cannot mix 'bind-*' options with mount type '%s'", m.Type)
	case len(m.TmpfsOptions) > 0 && m.Type != "tmpfs":
		return m, fmt.Errorf("cannot mix 'tmpfs-*' options with mount type '%s'", m.Type)
	}
	return m, nil
}

func (s *session) setMountField(m *api.Mount, field string) (err error) {
	key, value, hasValue := strings.Cut(field, "=")
	switch key = strings.ToLower(key); {
	case key == "readonly", key == "ro":
		if m.ReadOnly = true; hasValue {
			m.ReadOnly, err = strconv.ParseBool(value)
		}
	case !hasValue && !strings.Contains(key, "-"):
		return fmt.Errorf("invalid field '%s' must be a key=value pair", field)
	case key == "type":
		m.Type = strings.ToLower(value)
	case key == "source", key == "src":
		m.Source = s.absolute(value)
	case key == "target", key == "dst", key == "destination":
		m.Target = value
	case key == "consistency":
		m.Consistency = strings.ToLower(value)
	case key == "bind-propagation":
		m.BindOptions["Propagation"] = strings.ToLower(value)
	case key == "tmpfs-size":
		m.TmpfsOptions["SizeBytes"], err = units.RAMInBytes(value)
	case key == "tmpfs-mode":
		m.TmpfsOptions["Mode"], err = strconv.ParseUint(value, 8, 32)
	default:
		return s.unmodelled(s.name + " --mount " + key)
	}
	if err != nil {
		return fmt.Errorf("invalid value for %s: %s", key, value)
	}
	return nil
}
