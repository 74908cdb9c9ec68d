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
	reset  func(*Config)
	assign func(c *Config, raw any) error
	// value is in the units of config.yaml.
	value func(*Config) any
}

func newField[T any](kind string, at func(*Config) *T, initial T, parse func(*Config, any) (T, error)) field {
	return field{
		kind:  kind,
		reset: func(c *Config) { *at(c) = initial },
		value: func(c *Config) any { return *at(c) },
		assign: func(c *Config, raw any) (err error) {
			*at(c), err = parse(c, raw)
			return err
		},
	}
}

// scalar is a field that holds one value, around which spaces do not count.
func scalar[T any](kind string, at func(*Config) *T, initial T, parse func(*Config, string) (T, error)) field {
	return newField(kind, at, initial, func(c *Config, raw any) (T, error) {
		s, err := word(raw)
		if err != nil {
			return initial, err
		}
		return parse(c, strings.TrimSpace(s))
	})
}

func backend() field {
	const only = "docker"
	return scalar("text", func(*Config) *string { return new(only) }, only, func(_ *Config, s string) (string, error) {
		if !strings.EqualFold(s, only) {
			return "", fmt.Errorf("the backend %s is not supported; set it to %s", quote(s), only)
		}
		return only, nil
	})
}

func image(at func(*Config) *string, initial string) field {
	return scalar("text", at, initial, func(_ *Config, s string) (string, error) {
		if strings.HasPrefix(s, "-") || strings.ContainsFunc(s, func(r rune) bool { return r <= ' ' || r > '~' }) {
			return "", fmt.Errorf("%s is not an image name", quote(s))
		}
		return s, nil
	})
}

func workDir() field {
	f := scalar("path", func(c *Config) *string { return &c.Cwd }, "", func(c *Config, s string) (string, error) {
		return expandTilde(s, c.LookupEnv)
	})
	f.value = func(c *Config) any {
		if c.Cwd == "" {
			return DefaultCwd
		}
		return c.Cwd
	}
	return f
}

func sandboxDir() field {
	f := scalar("path", func(c *Config) *string { return &c.SandboxDir }, "", func(c *Config, s string) (string, error) {
		s, err := expandTilde(s, c.LookupEnv)
		if err != nil {
			return "", err
		}
		return filepath.Abs(s)
	})
	f.reset = func(c *Config) {
		if c.Home != "" {
			c.SandboxDir = filepath.Join(c.Home, "sandboxes")
		}
	}
	return f
}

func boolean(at func(*Config) *bool, initial bool) field {
	return scalar("boolean", at, initial, func(_ *Config, s string) (bool, error) {
		switch strings.ToLower(s) {
		case "true", "1", "yes", "on":
			return true, nil
		case "false", "0", "no", "off":
			return false, nil
		}
		return false, fmt.Errorf("%s is not a boolean; write true or false", quote(s))
	})
}

func network() field {
	f := boolean(func(c *Config) *bool { return &c.NoNetwork }, false)
	assign := f.assign
	f.assign = func(c *Config, raw any) error {
		err := assign(c, raw)
		c.NoNetwork = !c.NoNetwork
		return err
	}
	f.value = func(c *Config) any { return !c.NoNetwork }
	return f
}

// size is a size as docker run takes it. Every way to write zero gives "".
func size(at func(*Config) *string, initial string) field {
	f := scalar("text", at, initial, func(_ *Config, s string) (string, error) {
		switch bytes, err := units.RAMInBytes(cmp.Or(s, "0")); {
		case err != nil || bytes < 0:
			return "", fmt.Errorf("%s is not a size, such as 512m or 2g", quote(s))
		case bytes == 0:
			return "", nil
		}
		return s, nil
	})
	f.value = func(c *Config) any { return cmp.Or(*at(c), "0") }
	return f
}

func cores(at func(*Config) *float64, initial float64) field {
	return scalar("number", at, initial, func(_ *Config, s string) (float64, error) {
		n, ok := number(s)
		if !ok {
			return 0, fmt.Errorf("%s is not a number of cores, such as 2 or 0.5", quote(s))
		}
		return n, nil
	})
}

func megabytes(at func(*Config) *int, initial int) field {
	return scalar("integer", at, initial, func(_ *Config, s string) (int, error) {
		return whole(s, "megabytes", 0)
	})
}

func seconds(at func(*Config) *time.Duration, initial time.Duration, least int) field {
	f := scalar("integer", at, initial*time.Second, func(_ *Config, s string) (time.Duration, error) {
		n, err := whole(s, "seconds", least)
		return time.Duration(n) * time.Second, err
	})
	f.value = func(c *Config) any { return int(*at(c) / time.Second) }
	return f
}

func list(at func(*Config) *[]string, item func(*Config, string) (string, error)) field {
	f := newField("list", at, nil, func(c *Config, raw any) ([]string, error) {
		items, err := collection[[]any](raw, `a list, such as ["a", "b"]`)
		if err != nil {
			return nil, err
		}
		var out []string
		for i, raw := range items {
			s, err := word(raw)
			if err == nil {
				s, err = item(c, s)
			}
			if err != nil {
				return nil, fmt.Errorf("item %d: %w", i+1, err)
			}
			out = append(out, s)
		}
		return out, nil
	})
	f.value = func(c *Config) any { return append([]string{}, *at(c)...) }
	return f
}

func variables(at func(*Config) *map[string]string) field {
	return newField("map", at, map[string]string{}, func(c *Config, raw any) (map[string]string, error) {
		pairs, err := collection[map[string]any](raw, `a map, such as {"NAME": "value"}`)
		if err != nil {
			return nil, err
		}
		out := map[string]string{}
		for _, written := range slices.Sorted(maps.Keys(pairs)) {
			name, err := variableName(c, written)
			if err != nil {
				return nil, err
			}
			if out[name], err = single(pairs[written]); err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
		}
		return out, nil
	})
}

func verbatim(_ *Config, s string) (string, error) { return s, nil }

func variableName(_ *Config, s string) (string, error) {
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

func volume(c *Config, s string) (string, error) {
	host, rest, _ := strings.Cut(strings.TrimSpace(s), ":")
	if host == "" || rest == "" {
		return "", fmt.Errorf("%s is not host:container[:ro]", quote(s))
	}
	host, err := expandTilde(host, c.LookupEnv)
	return host + ":" + rest, err
}
