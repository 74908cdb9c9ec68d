package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const section = "terminal"

// Key describes one setting.
type Key struct {
	// Name is the full name, such as "terminal.timeout".
	Name string
	// Variable is the name that it has in the environment and in .env.
	Variable string
	// Type is "text", "path", "boolean", "integer", "number", "list" or "map".
	Type    string
	Default string
	Help    string
}

type key struct {
	name  string
	field field
	// initial is the default, unless that is the field's zero value.
	initial string
	help    string
	// alias is an older name that config.yaml may use.
	alias string
	// irregular replaces TERMINAL_<NAME> as the variable.
	irregular string
	// placeholders are values that mean "not set".
	placeholders []string
	// emptyCounts makes an empty text a value, where it otherwise means "not set".
	emptyCounts bool
	// unmirrored keeps Set from copying the value to .env.
	unmirrored bool
}

// table is the one list of keys, tied to the fields of c.
func (c *Config) table() []key {
	return []key{
		{name: "backend", field: scalar("text", new("docker"), backend), alias: "env_type", irregular: "TERMINAL_ENV",
			help: "Where commands run. Anything but `docker` is an error."},
		{name: "docker_image", field: scalar("text", &c.Image, image), initial: "nikolaik/python-nodejs:python3.11-nodejs20",
			help: "The image of a new container."},
		{name: "docker_env", field: variables(&c.Env), initial: "{}",
			help: "Variables that every command sees."},
		{name: "docker_forward_env", field: list(&c.ForwardEnv, variableName),
			help: "Names of variables that commands get from the environment, or else from `.env`."},
		{name: "env_passthrough", field: list(&c.Passthrough, variableName),
			help: "More such names. Hermes applies these to all its backends."},
		{name: "docker_volumes", field: list(&c.Volumes, c.volume),
			help: "Mounts, each `host:container[:ro]`."},
		{name: "docker_extra_args", field: list(&c.ExtraArgs, verbatim),
			help: "Arguments for the new container, one per item. They come last, so they override the defaults."},
		{name: "docker_mount_cwd_to_workspace", field: scalar("boolean", &c.MountCwd, boolean), initial: "false",
			help: "Mount a host folder as `/workspace`: `cwd` if it is set, else the launch folder."},
		{name: "docker_run_as_host_user", field: scalar("boolean", &c.RunAsHostUser, boolean), initial: "false",
			help: "Run as the caller's uid and gid."},
		{name: "docker_network", field: scalar("boolean", &c.NoNetwork, opposite).shownAs(func() any { return !c.NoNetwork }), initial: "true",
			help: "Give the container a network."},
		{name: "docker_shm_size", field: scalar("text", &c.ShmSize, size).shownAs(func() any { return cmp.Or(c.ShmSize, "0") }), initial: "1g",
			emptyCounts: true, help: "The size of `/dev/shm`. 0 or an empty text leaves it to the engine."},
		// Hermes takes a TERMINAL_CWD in .env for a deprecated setting, and warns.
		{name: "cwd", field: scalar("path", &c.Cwd, c.workPath).shownAs(func() any { return cmp.Or(c.Cwd, DefaultCwd) }),
			placeholders: []string{".", "auto", "cwd"}, unmirrored: true,
			help: "Where commands start, or the host folder to mount. `.`, `auto` and `cwd` mean not set."},
		{name: "sandbox_dir", field: scalar("path", &c.SandboxDir, c.absolutePath),
			help: "The host folder that holds each task's persistent folders."},
		{name: "docker_persist_across_processes", field: scalar("boolean", &c.PersistAcrossProcesses, boolean), initial: "true",
			help: "Leave the container running at exit, and reuse it in later processes."},
		{name: "docker_orphan_reaper", field: scalar("boolean", &c.OrphanReaper, boolean), initial: "true",
			help: "At the first open, remove the profile's containers that exited long ago."},
		{name: "container_persistent", field: scalar("boolean", &c.ContainerPersistent, boolean), initial: "true",
			help: "Keep `/workspace` and `/root` in host folders. Otherwise they are tmpfs."},
		{name: "container_cpu", field: scalar("number", &c.CPU, cores), initial: "1",
			help: "CPU limit in cores. 0 is no limit."},
		{name: "container_memory", field: scalar("integer", &c.MemoryMB, megabytes), initial: "5120",
			help: "Memory limit in MB. 0 is no limit."},
		{name: "container_disk", field: scalar("integer", &c.DiskMB, megabytes), initial: "51200",
			help: "Disk limit in MB, where the engine can apply one. 0 is no limit."},
		{name: "timeout", field: seconds(&c.Timeout, 1), initial: "180",
			help: "Seconds that a command may run."},
		{name: "lifetime_seconds", field: seconds(&c.Lifetime, 0), initial: "300",
			help: "Seconds until an unused sandbox is idle. The reaper waits twice this, and at least 120."},
	}
}

// Keys describes every setting.
func Keys() []Key {
	c := defaults("<home>", "")
	var keys []Key
	for _, k := range c.table() {
		keys = append(keys, Key{
			Name: k.fullName(), Variable: k.variable(), Type: k.field.kind,
			Default: text(k.field.value()), Help: k.help,
		})
	}
	return keys
}

func (k key) fullName() string { return section + "." + k.name }

func (k key) variable() string { return cmp.Or(k.irregular, strings.ToUpper(section+"_"+k.name)) }

// isUnset reports whether a raw value leaves the key to the next layer.
func (k key) isUnset(raw any) bool {
	s, isText := raw.(string)
	s = strings.TrimSpace(s)
	return raw == nil || isText && (s == "" && !k.emptyCounts || slices.Contains(k.placeholders, s))
}

func (c *Config) findKey(name string) (key, error) {
	short := strings.TrimPrefix(name, section+".")
	for _, k := range c.table() {
		if k.name == short {
			return k, nil
		}
	}
	if k, ok := nearKey(short[strings.LastIndex(short, ".")+1:]); ok {
		return key{}, fmt.Errorf("unknown key %q; did you mean %s?", name, k.fullName())
	}
	return key{}, fmt.Errorf("unknown key %q; the keys are those that \"config show\" lists", name)
}
