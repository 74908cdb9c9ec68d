package sandbox

import (
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/hermes-conformance/hermes-conformance/impl/config"
)

// overrides are the values that docker_extra_args give to the flags that meet
// ours, by long name. Coming last is not enough: the CLI refuses some flags twice.
type overrides map[string][]string

func readOverrides(args []string) overrides {
	o := overrides{}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	flags.SetOutput(io.Discard)
	for _, spelling := range strings.Fields(`attach,a cap-drop cpu-period cpu-quota cpus entrypoint env,e hostname,h ipc label,l
		memory,m mount net network pids-limit shm-size storage-opt tmpfs user,u userns volume,v workdir,w`) {
		name, letter, _ := strings.Cut(spelling, ",")
		flags.FuncP(name, letter, "", func(value string) error { o[name] = append(o[name], value); return nil })
	}
	_ = flags.Parse(args) // The CLI reports what is wrong with them.
	return o
}

func (o overrides) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return len(o[name]) > 0 })
}

func (o overrides) last(name string) string {
	if !o.has(name) {
		return ""
	}
	return o[name][len(o[name])-1]
}

func (o overrides) drops(capability string) bool {
	return slices.ContainsFunc(o["cap-drop"], func(name string) bool {
		name = strings.TrimPrefix(strings.ToUpper(name), "CAP_")
		return name == capability || name == "ALL"
	})
}

// mounts reports whether they put something at a path in the container.
func (o overrides) mounts(target string) bool {
	at := func(flag, pattern string) bool {
		return slices.ContainsFunc(o[flag], func(value string) bool {
			match := regexp.MustCompile(pattern).FindStringSubmatch(value)
			return match != nil && path.Clean(match[1]) == target
		})
	}
	return at("tmpfs", `^([^:]+)`) || at("volume", `^(?:[^:]+:)?([^:]+)`) || at("mount", `(?:^|,)"?(?:target|dst|destination)=([^,"]+)`)
}

// withoutOverriddenEnv keeps the shells from exporting docker_env over an --env.
func withoutOverriddenEnv(cfg config.Config) config.Config {
	cfg.Env = maps.Clone(cfg.Env)
	for _, entry := range readOverrides(cfg.ExtraArgs)["env"] {
		name, _, _ := strings.Cut(entry, "=")
		delete(cfg.Env, name)
	}
	return cfg
}
