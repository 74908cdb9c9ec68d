package config

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/docker/go-units"
)

// field ties a key's type to its place in a Config.
type field struct {
	kind   string
	assign func(raw any) error
	// value is in the units of config.yaml.
	value func() any
}

// scalar is a field that holds one value, around which spaces do not count.
func scalar[T any](kind string, at *T, parse func(string) (T, error)) field {
	return field{kind: kind, value: func() any { return *at }, assign: func(raw any) error {
		s, err := word(raw)
		if err == nil {
			*at, err = parse(strings.TrimSpace(s))
		}
		return err
	}}
}

// shownAs is for a field that a Config holds in another form than config.yaml.
func (f field) shownAs(value func() any) field { return field{f.kind, f.assign, value} }

func backend(s string) (string, error) {
	if !strings.EqualFold(s, "docker") {
		return "", fmt.Errorf("the backend %s is not supported; set it to docker", quote(s))
	}
	return "docker", nil
}

func image(s string) (string, error) {
	if strings.HasPrefix(s, "-") || strings.ContainsFunc(s, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", fmt.Errorf("%s is not an image name", quote(s))
	}
	return s, nil
}

func (c *Config) hostPath(s string) (string, error) { return expandTilde(s, c.LookupEnv) }

// workPath leaves a ~ alone unless cwd is a folder of the host: it is then the container's home.
func (c *Config) workPath(s string) (string, error) {
	if !c.MountCwd {
		return s, nil
	}
	return c.hostPath(s)
}

func (c *Config) absolutePath(s string) (string, error) {
	s, err := c.hostPath(s)
	if err != nil {
		return "", err
	}
	return filepath.Abs(s)
}

func boolean(s string) (bool, error) {
	switch strings.ToLower(s) {
	case "true", "1", "yes", "on":
		return true, nil
	case "false", "0", "no", "off":
		return false, nil
	}
	return false, fmt.Errorf("%s is not a boolean; write true or false", quote(s))
}

func opposite(s string) (bool, error) {
	on, err := boolean(s)
	return !on, err
}

// size is a size as docker run takes it. Every way to write zero gives "".
func size(s string) (string, error) {
	switch bytes, err := units.RAMInBytes(cmp.Or(s, "0")); {
	case err != nil || bytes < 0:
		return "", fmt.Errorf("%s is not a size, such as 512m or 2g", quote(s))
	case bytes == 0:
		return "", nil
	}
	return s, nil
}

func cores(s string) (float64, error) {
	n, ok := number(s)
	if !ok {
		return 0, fmt.Errorf("%s is not a number of cores, such as 2 or 0.5", quote(s))
	}
	return n, nil
}

func megabytes(s string) (int, error) { return whole(s, "megabytes", 0) }

func seconds(at *time.Duration, least int) field {
	return scalar("integer", at, func(s string) (time.Duration, error) {
		n, err := whole(s, "seconds", least)
		return time.Duration(n) * time.Second, err
	}).shownAs(func() any { return int(*at / time.Second) })
}

func list(at *[]string, item func(string) (string, error)) field {
	return field{kind: "list", value: func() any { return append([]string{}, *at...) }, assign: func(raw any) error {
		items, err := collection[[]any](raw, `a list, such as ["a", "b"]`)
		for i, raw := range items {
			s, err := word(raw)
			if err == nil {
				s, err = item(s)
			}
			if err != nil {
				return fmt.Errorf("item %d: %w", i+1, err)
			}
			*at = append(*at, s)
		}
		return err
	}}
}

func variables(at *map[string]string) field {
	return field{kind: "map", value: func() any { return *at }, assign: func(raw any) error {
		pairs, err := collection[map[string]any](raw, `a map, such as {"NAME": "value"}`)
		*at = map[string]string{}
		for _, written := range slices.Sorted(maps.Keys(pairs)) {
			name, err := variableName(written)
			if err != nil {
				return err
			}
			if (*at)[name], err = single(pairs[written]); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		return err
	}}
}

func verbatim(s string) (string, error) { return s, nil }

func variableName(s string) (string, error) {
	s = strings.TrimSpace(s)
	if variablePattern().MatchString(s) {
		return s, nil
	}
	if name, _, ok := strings.Cut(s, "="); ok {
		s = name + "=…" // The rest may be a secret.
	}
	return "", fmt.Errorf("%s is not a variable name", quote(s))
}

var variablePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_]\w*$`) })

func (c *Config) volume(s string) (string, error) {
	host, rest, _ := strings.Cut(strings.TrimSpace(s), ":")
	if host == "" || rest == "" {
		return "", fmt.Errorf("%s is not host:container[:ro]", quote(s))
	}
	host, err := c.hostPath(host)
	return host + ":" + rest, err
}
