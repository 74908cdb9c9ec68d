package cli

import (
	"errors"
	"fmt"
	"net/netip"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/docker/cli/opts"
	"github.com/moby/moby/api/types/mount"
)

// setTo, appendTo and putIn say where a flag's value goes.

func setTo[T any](target *T, parse func(string) (T, error)) func(string) error {
	return func(text string) (err error) {
		*target, err = parse(text)
		return err
	}
}

func appendTo[T any](target *[]T, parse func(string) (T, error)) func(string) error {
	return func(text string) error {
		value, err := parse(text)
		*target = append(*target, value)
		return err
	}
}

func putIn(target *map[string]string, separator string) func(string) error {
	return func(text string) error {
		if *target == nil {
			*target = map[string]string{}
		}
		key, value, _ := strings.Cut(text, separator)
		(*target)[key] = value
		return nil
	}
}

func optional[T any](parse func(string) (T, error)) func(string) (*T, error) {
	return func(text string) (*T, error) {
		value, err := parse(text)
		return &value, err
	}
}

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

// parseMount starts a relative source from the command's folder, where Docker's parser takes that of this process.
func (s *session) parseMount(text string) (mount.Mount, error) {
	var parsed opts.MountOpt
	if err := parsed.Set(text); err != nil {
		return mount.Mount{}, err
	}
	m := parsed.Value()[0]
	if relative := relativeSource.FindStringSubmatch(text); relative != nil {
		m.Source = s.absolute(relative[1])
	}
	if m.Target == "" {
		return m, errors.New("target is required")
	}
	return m, nil
}

var relativeSource = regexp.MustCompile(`(?i)(?:^|,)"?(?:source|src)=(\.[^,"]*)`)

func parseDNS(text string) (netip.Addr, error) {
	address, err := opts.ValidateIPAddress(text)
	if err != nil {
		return netip.Addr{}, err
	}
	return netip.ParseAddr(address)
}
