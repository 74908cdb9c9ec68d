package sandbox_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/fakes/engine"
	"github.com/hermes-conformance/hermes-conformance/fakes/runner"
	"github.com/hermes-conformance/hermes-conformance/impl/config"
	"github.com/hermes-conformance/hermes-conformance/impl/sandbox"
)

const (
	image   = "test:1"
	profile = "work"
)

func TestSandbox(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(20 * time.Second)
	RunSpecs(t, "sandbox")
}

// call is one run of the CLI.
type call struct {
	ctx            context.Context
	args           []string
	stdin          io.Reader
	stdout, stderr io.Writer
}

// A hook may answer a call in place of the fake CLI.
type hook func(call) (status int, handled bool)

// world is a fake engine, a home, and a Runner that records and can be hooked.
type world struct {
	cfg    config.Config
	engine *engine.Engine
	cli    *runner.Runner
	// edition is that of the managers to come.
	edition string

	mu    sync.Mutex
	calls [][]string
	hook  hook
}

func makeWorld(home string, options engine.Options, environ ...string) *world {
	options.Images = []string{image}
	w := &world{engine: engine.New(options)}
	w.cli = runner.New(w.engine)
	var err error
	w.cfg, err = config.Load(config.Options{Home: home + "/profiles/" + profile, Environ: append(environ, "TERMINAL_DOCKER_IMAGE="+image)})
	Expect(err).NotTo(HaveOccurred())
	return w
}

func newWorld(environ ...string) *world {
	w := makeWorld(GinkgoT().TempDir(), engine.Options{}, environ...)
	DeferCleanup(w.engine.Close)
	return w
}

func (w *world) Run(ctx context.Context, args, env []string, stdin io.Reader, stdout, stderr io.Writer) (int, error) {
	w.mu.Lock()
	w.calls = append(w.calls, args)
	hook := w.hook
	w.mu.Unlock()
	if hook != nil {
		if status, handled := hook(call{ctx, args, stdin, stdout, stderr}); handled {
			return status, ctx.Err()
		}
	}
	return w.cli.Run(ctx, args, env, stdin, stdout, stderr)
}

func (w *world) setHook(h hook) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.hook = h
}

// failing fails every call that has all the words among its arguments.
func failing(message string, words ...string) hook {
	return func(c call) (int, bool) {
		if slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(c.args, word) }) {
			return 0, false
		}
		fmt.Fprintln(c.stderr, message)
		return 1, true
	}
}

// called returns the calls so far with the given first argument, as lines.
func (w *world) called(verb string) (lines []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, args := range w.calls {
		if verb == "" || args[0] == verb {
			lines = append(lines, strings.Join(args, " "))
		}
	}
	return lines
}

func (w *world) newManager(cfg config.Config) *sandbox.Manager {
	return sandbox.New(cfg, sandbox.Options{Runner: w, Logger: slog.New(slog.DiscardHandler), Edition: w.edition})
}

// manager stands for a new process with the world's settings.
func (w *world) manager() *sandbox.Manager {
	m := w.newManager(w.cfg)
	DeferCleanup(m.Shutdown)
	return m
}

func (w *world) open(task string) *sandbox.Sandbox {
	GinkgoHelper()
	m := w.manager()
	s, err := m.Open(context.Background(), sandbox.Task{ID: task})
	Expect(err).NotTo(HaveOccurred())
	Expect(m.Settle(context.Background())).To(Succeed())
	return s
}

// forget makes the next process look for its container by the labels.
func (w *world) forget() {
	GinkgoHelper()
	Expect(os.RemoveAll(w.cfg.Home + "/.sandbox-state")).To(Succeed())
}

// docker runs the CLI behind the manager's back.
func (w *world) docker(args ...string) string {
	GinkgoHelper()
	var stdout, stderr bytes.Buffer
	Expect(w.cli.Run(context.Background(), args, nil, nil, &stdout, &stderr)).To(BeZero(), stderr.String())
	return strings.TrimSpace(stdout.String())
}

// plant makes a container as Hermes does. Later labels replace earlier ones.
func (w *world) plant(task, state string, labels ...string) string {
	GinkgoHelper()
	args := []string{"create", "--init"}
	for _, label := range append([]string{"hermes-agent=1", "hermes-profile=" + profile, "hermes-task-id=" + task}, labels...) {
		args = append(args, "--label", label)
	}
	id := w.docker(append(args, image, "sleep", "infinity")...)
	for _, verb := range map[string][]string{"running": {"start"}, "paused": {"start", "pause"}, "exited": {"start", "kill"}}[state] {
		w.docker(verb, id)
	}
	return id
}

// states returns the state of every container, by id.
func (w *world) states() map[string]string {
	GinkgoHelper()
	states := map[string]string{}
	if ids := strings.Fields(w.docker("ps", "--all", "--quiet")); len(ids) > 0 {
		for line := range strings.Lines(w.docker(append([]string{"inspect", "--format", "{{.Id}} {{.State.Status}}"}, ids...)...)) {
			id, state, _ := strings.Cut(strings.TrimSpace(line), " ")
			states[id] = state
		}
	}
	return states
}

func (w *world) labels(id string) (labels map[string]string) {
	GinkgoHelper()
	Expect(json.Unmarshal([]byte(w.docker("inspect", "--format", "{{json .Config.Labels}}", id)), &labels)).To(Succeed())
	return labels
}
