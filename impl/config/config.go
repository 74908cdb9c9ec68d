// Package config reads and edits the terminal settings of a Hermes home.
//
// A setting comes from the first of these that has it: the environment, the
// terminal section of config.yaml, .env, and the default. From edition 0.20.0
// the first two change places. One table of keys drives the variables, the
// validation, Set and the manual.
package config

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hermes-conformance/hermes-conformance/impl/internal/edition"
)

// DefaultCwd is where commands start when Config.Cwd is empty.
const DefaultCwd = "/root"

// Config holds the settings of a sandbox. Get one from Load or Default.
type Config struct {
	// Home is the Hermes home, absolute and with links resolved.
	Home string
	// Profile is the name of the home's profile: "default" for a root home.
	Profile string

	Image       string            // docker_image
	Env         map[string]string // docker_env
	ForwardEnv  []string          // docker_forward_env
	Passthrough []string          // env_passthrough
	Volumes     []string          // docker_volumes
	ExtraArgs   []string          // docker_extra_args

	MountCwd      bool // docker_mount_cwd_to_workspace
	RunAsHostUser bool // docker_run_as_host_user
	// NoNetwork is the opposite of docker_network, so that its zero value is the default.
	NoNetwork bool
	// Cwd is empty unless cwd was set. Commands then start in DefaultCwd.
	Cwd        string
	SandboxDir string // sandbox_dir, absolute

	PersistAcrossProcesses bool // docker_persist_across_processes
	OrphanReaper           bool // docker_orphan_reaper
	ContainerPersistent    bool // container_persistent

	CPU      float64 // container_cpu; 0 is no limit
	MemoryMB int     // container_memory; 0 is no limit
	DiskMB   int     // container_disk; 0 is no limit
	ShmSize  string  // docker_shm_size, such as "1g"; empty leaves it to the engine

	Timeout  time.Duration // timeout
	Lifetime time.Duration // lifetime_seconds

	// Warnings describe what Load skipped, such as a misspelt key.
	Warnings []string

	sources map[string]Source
	// lookup is a function so that printing a Config prints no secret.
	lookup func(string) (string, bool)
}

// Options say where the settings are. Zero values mean the process's own.
type Options struct {
	// Home is the Hermes home. The default is HERMES_HOME, then ~/.hermes.
	Home string
	// Profile selects another profile under the same root as Home.
	Profile string
	// Environ is the environment, in the form of os.Environ.
	Environ []string
	// Edition is the Hermes release to follow, such as "0.20.0" or "latest".
	// The default is 0.15.1.
	Edition string
}

// Source says where a value came from. The zero Source is the default.
type Source struct {
	// File and Line are set for config.yaml and .env.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Variable is set for the environment and .env.
	Variable string `json:"variable,omitempty"`
}

// String returns "default", "environment" or "FILE:LINE".
func (s Source) String() string {
	switch {
	case s.File != "":
		return fmt.Sprintf("%s:%d", s.File, s.Line)
	case s.Variable != "":
		return "environment"
	}
	return "default"
}

// Setting is the value of one key.
type Setting struct {
	Key string `json:"key"`
	// Value is a string, bool, int, float64, []string or map[string]string,
	// in the units of config.yaml.
	Value  any    `json:"value"`
	Source Source `json:"source"`
}

// Text returns the value in the form that Set takes.
func (s Setting) Text() string { return text(s.Value) }

// Default returns the defaults for the process's own home. It reads no file
// and no TERMINAL_ variable.
func Default() Config {
	home, profile, _ := locate(Options{}, environment(nil)) // Without a home, the caller names the folders.
	return defaults(home, profile)
}

func defaults(home, profile string) Config {
	c := Config{Home: home, Profile: profile}
	if home != "" {
		c.SandboxDir = filepath.Join(home, "sandboxes")
	}
	for _, k := range c.table() {
		if k.initial != "" {
			_ = k.field.assign(k.initial) // A test holds each default.
		}
	}
	return c
}

// Load reads the settings. Missing files are no error. An error names each
// bad value with its file and line.
func Load(opts Options) (Config, error) {
	followed, err := edition.Parse(opts.Edition)
	if err != nil {
		return Config{}, err
	}
	env := environment(opts.Environ)
	home, profile, err := locate(opts, env)
	if err != nil {
		return Config{}, err
	}
	yml, err := readYAML(filepath.Join(home, yamlName))
	if err != nil {
		return Config{}, err
	}
	dot, err := readDotenv(filepath.Join(home, dotenvName), env)
	if err != nil {
		return Config{}, err
	}

	c := defaults(home, profile)
	c.lookup = dot.lookup
	c.sources = map[string]Source{}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		c.Warnings = append(c.Warnings, variableWarnings("environment", name)...)
	}
	c.Warnings = slices.Concat(c.Warnings, yml.warnings(), dot.warnings())
	var errs []error
	for _, k := range c.table() {
		first, second := fromEnvironment(env, k), yml.find(k, dot)
		if followed.YAMLWins {
			first, second = second, first
		}
		errs = append(errs, c.take(k, first, second, dot.find(k)))
	}
	for _, name := range slices.Concat(c.ForwardEnv, c.Passthrough) {
		if env[name] == "" {
			errs = append(errs, dot.check(name))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return Config{}, err
	}
	return c, nil
}

// candidate is one layer's value for a key: nil, a string, a []any or a
// map[string]any, whose leaves are still text.
type candidate struct {
	raw    any
	source Source
	err    error
}

// take applies the first candidate that is set. Those below it are not
// validated, so a stale value can be overridden.
func (c *Config) take(k key, candidates ...candidate) error {
	for _, found := range candidates {
		err := found.err
		if err == nil && k.isUnset(found.raw) {
			continue
		}
		if err == nil {
			err = k.field.assign(found.raw)
		}
		if err != nil {
			name := k.fullName()
			if found.source.Variable != "" {
				name = fmt.Sprintf("%s (%s)", found.source.Variable, name)
			}
			return fmt.Errorf("%s: %s: %w", found.source, name, err)
		}
		c.sources[k.name] = found.source
		break
	}
	return nil
}

// LookupEnv finds a variable in the environment, or else in .env. An empty one
// in the environment counts as unset.
func (c Config) LookupEnv(name string) (string, bool) {
	if c.lookup == nil {
		return os.Getenv(name), os.Getenv(name) != ""
	}
	return c.lookup(name)
}

// Get returns one setting. The "terminal." of its name is optional.
func (c Config) Get(name string) (Setting, error) {
	k, err := c.findKey(name)
	if err != nil {
		return Setting{}, err
	}
	return c.setting(k), nil
}

// Settings returns every setting, in the order of Keys.
func (c Config) Settings() []Setting {
	var all []Setting
	for _, k := range c.table() {
		all = append(all, c.setting(k))
	}
	return all
}

func (c Config) setting(k key) Setting {
	return Setting{Key: k.fullName(), Value: k.field.value(), Source: c.sources[k.name]}
}

func environment(environ []string) map[string]string {
	if environ == nil {
		environ = os.Environ()
	}
	env := make(map[string]string, len(environ))
	for _, pair := range environ {
		if name, value, ok := strings.Cut(pair, "="); ok {
			env[name] = value
		}
	}
	return env
}

func fromEnvironment(env map[string]string, k key) candidate {
	value, ok := env[k.variable()]
	if !ok {
		return candidate{}
	}
	return candidate{raw: value, source: Source{Variable: k.variable()}}
}
