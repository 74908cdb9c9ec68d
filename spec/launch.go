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
)

// launch is how an agent is started.
type launch struct {
	Launch
	settings   settings
	entryPoint string
	// deliver hands the settings over, as variables unless an option says otherwise.
	deliver func(*world, *launch)
}

type option interface{ apply(*launch) }

type optionFunc func(*launch)

func (f optionFunc) apply(l *launch) { f(l) }

// settings are keys of the terminal section. A nil value leaves a key out.
type settings map[string]any

func (s settings) apply(l *launch) {
	maps.Copy(l.settings, s)
	maps.DeleteFunc(l.settings, func(_ string, value any) bool { return value == nil })
}

// variables are added to the agent's environment.
type variables map[string]string

func (v variables) apply(l *launch) { maps.Copy(l.Env, v) }

func optOut() settings { return settings{keyPersist: false} }
func tmpfs() settings  { return settings{keyPersistent: false} }

func atHome(path string) option { return variables{"HERMES_HOME": path} }

func through(entryPoint string) option {
	return optionFunc(func(l *launch) { l.entryPoint = entryPoint })
}

func launchedFrom(dir string) option { return optionFunc(func(l *launch) { l.Dir = dir }) }

// inFile puts the settings in config.yaml.
func inFile() option {
	return optionFunc(func(l *launch) {
		l.deliver = func(w *world, l *launch) { w.writeConfig(map[string]any{"terminal": l.settings}) }
	})
}

// asSaved gives the agent no settings but the files that its home has.
func asSaved() option {
	return optionFunc(func(l *launch) { l.deliver = func(*world, *launch) {} })
}

func asVariables(_ *world, l *launch) {
	for key, value := range l.settings {
		l.Env[variableOf(key)] = textOf(value)
	}
}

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

func (w *world) writeConfig(document map[string]any) string {
	text, err := yaml.Marshal(document)
	must(err)
	return w.write("config.yaml", string(text))
}

// baseSettings select Docker and the test image, and leave the rest at its default.
func (w *world) baseSettings() settings { return settings{"backend": "docker", keyImage: w.Image} }

// agent starts an agent process.
func (w *world) agent(options ...option) *agent {
	a, err := w.tryAgent(options...)
	Expect(err).To(succeed("the agent starts"))
	return a
}

// tryAgent also returns the implementation's refusal to start.
func (w *world) tryAgent(options ...option) (*agent, error) {
	l := &launch{
		Launch: Launch{
			Dir: w.folder("launch"),
			Env: map[string]string{"HERMES_HOME": w.home, "HOME": w.folder("user")},
		},
		settings: w.baseSettings(),
		deliver:  asVariables,
	}
	for _, o := range options {
		o.apply(l)
	}
	l.deliver(w, l)

	a := &agent{w: w, options: options, since: w.now(), name: fmt.Sprintf("agent %d", len(w.agents)+1), bound: w.scaled(replyWait)}
	var err error
	a.process, err = w.harness.Launch(w.ctx, l.Launch)
	Expect(err).To(succeed("the adapter shakes hands"))
	w.agents = append(w.agents, a)
	if l.entryPoint == "" {
		return a, nil
	}
	return a, refusalOnly(a.call(protocol.OpStart, protocol.StartParams{EntryPoint: l.entryPoint}, nil))
}

func entryPoints() []string { return []string{protocol.EntryCLI, protocol.EntryGateway} }
