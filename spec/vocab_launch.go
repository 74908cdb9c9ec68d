package spec

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	. "github.com/onsi/gomega"
	"go.yaml.in/yaml/v3"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// The keys that several contracts turn.
const (
	keyImage      = "docker_image"
	keyPersist    = "docker_persist_across_processes"
	keyReaper     = "docker_orphan_reaper"
	keyPersistent = "container_persistent"
	keyHostUser   = "docker_run_as_host_user"
	keyMountCwd   = "docker_mount_cwd_to_workspace"
	keyEnv        = "docker_env"
	keyForward    = "docker_forward_env"
	keyVolumes    = "docker_volumes"
	keyExtraArgs  = "docker_extra_args"
	keyCPU        = "container_cpu"
	keyMemory     = "container_memory"
	keyDisk       = "container_disk"
	keyNetwork    = "docker_network"
	keyShm        = "docker_shm_size"
	keyLifetime   = "lifetime_seconds"
	keySandboxDir = "sandbox_dir"
	keyDegraded   = "degraded_mode"
	keyCwd        = "cwd"
)

const binaryVariable = "HERMES_DOCKER_BINARY"

// In a setting, these stand for what only a running check knows: its other
// image, and its own folder, in which the one named is made.
const otherImage, inCheck = "{other image}", "{check}"

func (w *World) resolve(value any) any {
	switch v := value.(type) {
	case []string:
		resolved := []string{}
		for _, item := range v {
			resolved = append(resolved, w.resolve(item).(string))
		}
		return resolved
	case string:
		if path, inside := strings.CutPrefix(v, inCheck); inside {
			folder, _, _ := strings.Cut(path, ":")
			return w.Folder(folder) + path[len(folder):]
		}
		return strings.ReplaceAll(v, otherImage, w.OtherImage)
	}
	return value
}

// launch is how an agent is started.
type launch struct {
	Launch
	settings   Settings
	entryPoint string
	// inFile and asSaved replace the variables by which settings usually go.
	inFile, asSaved bool
}

// Option changes how an agent is started.
type Option interface{ apply(*launch) }

type optionFunc func(*launch)

func (f optionFunc) apply(l *launch) { f(l) }

// Settings are keys of the terminal section, which the agent gets as variables.
// A nil value leaves a key out.
type Settings map[string]any

func (s Settings) apply(l *launch) {
	maps.Copy(l.settings, s)
	maps.DeleteFunc(l.settings, func(_ string, value any) bool { return value == nil })
}

// Variables are added to the agent's environment.
type Variables map[string]string

func (v Variables) apply(l *launch) { maps.Copy(l.Env, v) }

// Through starts the agent by an entry point, which the check must have among its [Needs].
func Through(entryPoint string) Option {
	return optionFunc(func(l *launch) { l.entryPoint = entryPoint })
}

// InFile puts the agent's settings in config.yaml.
func InFile() Option { return optionFunc(func(l *launch) { l.inFile = true }) }

// asSaved gives the agent no settings but the files that its home has.
func asSaved() Option { return optionFunc(func(l *launch) { l.asSaved = true }) }

func launchedFrom(dir string) Option { return optionFunc(func(l *launch) { l.Dir = dir }) }
func withoutDocker() Option          { return optionFunc(func(l *launch) { l.WithoutDocker = true }) }
func boundByModes() Option           { return optionFunc(func(l *launch) { l.FileModes = true }) }
func atHome(path string) Option      { return Variables{"HERMES_HOME": path} }

func optOut() Settings    { return Settings{keyPersist: false} }
func tmpfs() Settings     { return Settings{keyPersistent: false} }
func noReaper() Settings  { return Settings{keyReaper: false} }
func airGapped() Settings { return Settings{keyNetwork: false} }

// variant is a named choice of settings.
type variant struct {
	name     string
	settings Settings
}

func modes() []variant    { return []variant{{"persist", Settings{}}, {"opt-out", optOut()}} }
func storages() []variant { return []variant{{"bound", Settings{}}, {"tmpfs", tmpfs()}} }

func entryPoints() []string { return []string{protocol.EntryCLI, protocol.EntryGateway} }

func variableOf(key string) string {
	if key == "backend" {
		return "TERMINAL_ENV"
	}
	return "TERMINAL_" + strings.ToUpper(key)
}

// textOf writes a value as a variable or a command line holds it.
func textOf(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	text, err := json.Marshal(value)
	must(err)
	return string(text)
}

func (w *World) writeConfig(document map[string]any) string {
	text, err := yaml.Marshal(document)
	must(err)
	return w.write("config.yaml", string(text))
}

// baseSettings select Docker and the test image, and leave the rest at its default.
func (w *World) baseSettings() Settings { return Settings{"backend": "docker", keyImage: w.Image} }

// Agent starts an agent process, with the Docker backend and the test image.
func (w *World) Agent(options ...Option) *Agent {
	l := &launch{settings: w.baseSettings(), Launch: Launch{
		Dir: w.Folder("launch"),
		Env: map[string]string{"HERMES_HOME": w.home, "HOME": w.Folder("user")},
	}}
	for _, o := range options {
		o.apply(l)
	}
	for key, value := range l.settings {
		l.settings[key] = w.resolve(value)
	}
	return exclusive(w, "agent", fmt.Sprint(*l), func() *Agent { return w.launch(l, options) })
}

func (w *World) launch(l *launch, options []Option) *Agent {
	if l.inFile {
		w.writeConfig(map[string]any{"terminal": l.settings})
	} else if !l.asSaved {
		for key, value := range l.settings {
			l.Env[variableOf(key)] = textOf(value)
		}
	}

	w.trial.launches++
	a := &Agent{w: w, options: options, since: w.now(), name: fmt.Sprintf("agent %d", w.trial.launches), bound: w.scaled(replyWait)}
	step("%s starts", a.name)
	var err error
	a.process, err = w.harness.Launch(w.ctx, l.Launch)
	w.Given("", func() { Expect(err).To(succeed("the adapter shakes hands")) })
	w.agents = append(w.agents, a)
	if l.entryPoint != "" {
		a.do(protocol.OpStart, protocol.StartParams{EntryPoint: l.entryPoint}, nil)
	}
	return a
}

// configSet runs "config set" on a key of the terminal section, or with "" on the
// section itself, in a process of its own. It returns the refusal.
func (w *World) configSet(key string, value any, options ...Option) error {
	a := w.Agent(append(options, asSaved())...)
	key = strings.TrimSuffix("terminal."+key, ".")
	step("%s sets %s", a.name, key)
	err := w.refusalOnly(a.call(protocol.OpConfigSet, protocol.ConfigSetParams{Key: key, Value: textOf(w.resolve(value))}, nil))
	a.Exit()
	return err
}
