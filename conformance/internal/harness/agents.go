package harness

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/adapter"
	"github.com/hermes-conformance/hermes-conformance/spec"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

const handshakeWait = 20 * time.Second

// agent is a running adapter, whose doings go into the timeline.
type agent struct {
	*adapter.Process
	h         *Harness
	name      string
	handshake protocol.Handshake
}

func (h *Harness) launched() []*agent {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.agents)
}

// Launch starts an adapter and shakes hands with it.
func (h *Harness) Launch(ctx context.Context, l spec.Launch) (spec.Process, error) {
	launch := h.launch
	if l.FileModes {
		launch = h.launchBound
	}
	a, err := launch(ctx, l)
	if err != nil {
		h.noteError(err)
		return nil, err
	}
	return a, nil
}

func (h *Harness) launch(ctx context.Context, l spec.Launch) (*agent, error) {
	env, err := h.environment(l)
	if err != nil {
		return nil, err
	}
	number := len(h.launched()) + 1
	options := adapter.Options{Command: h.config.Command, Dir: l.Dir, Env: env, Tag: fmt.Sprintf("%s-%d.", h.Check, number)}
	if canBeForked(l) {
		options.ForkServer = h.config.ForkServer
	}
	process, err := adapter.Start(options)
	if err != nil {
		return nil, err
	}
	a := &agent{Process: process, h: h, name: fmt.Sprintf("agent %d", number)}
	h.mu.Lock()
	h.agents = append(h.agents, a)
	h.mu.Unlock()
	h.note(a.name, "launch%s", h.describeSettings(l.Env))

	a.handshake, err = process.Handshake(ctx, h.config.Scaled(handshakeWait), h.config.Edition)
	return a, err
}

// canBeForked says that a launch asks for nothing that only a new interpreter would notice.
func canBeForked(l spec.Launch) bool {
	readAtStart := regexp.MustCompile(`^(PYTHON|LD_|LC_|LANG$|TZ$)`)
	for name, value := range l.Env {
		if readAtStart.MatchString(name) || !utf8.ValidString(value) {
			return false
		}
	}
	return !l.FileModes
}

// environment is all that an adapter gets: the user's additions cannot replace
// what confines it.
func (h *Harness) environment(l spec.Launch) ([]string, error) {
	path := h.config.BinDir + ":" + os.Getenv("PATH")
	if extra, ok := h.config.Env["PATH"]; ok {
		path = h.config.BinDir + ":" + extra
	}
	if l.WithoutDocker {
		var err error
		if path, err = h.hideDocker(path); err != nil {
			return nil, err
		}
	}
	socket := "unix://" + filepath.Join(h.socketDir, engineSocket)
	temp := filepath.Join(h.Dir, "tmp")

	env := map[string]string{"LANG": "C.UTF-8"}
	maps.Copy(env, h.config.Env)
	maps.Copy(env, l.Env)
	maps.Copy(env, map[string]string{"PATH": path, "TMPDIR": temp, "DOCKER_HOST": socket, "CONTAINER_HOST": socket})
	var list []string
	for _, name := range slices.Sorted(maps.Keys(env)) {
		list = append(list, name+"="+env[name])
	}
	return list, os.MkdirAll(temp, 0o700)
}

// hideDocker replaces each folder of a PATH that has a docker command by one
// with links to everything else in it.
func (h *Harness) hideDocker(path string) (string, error) {
	dirs := filepath.SplitList(path)
	for i, dir := range dirs {
		if _, err := os.Stat(filepath.Join(dir, "docker")); err != nil {
			continue
		}
		entries, err := os.ReadDir(dir)
		if err == nil {
			dirs[i], err = os.MkdirTemp(h.socketDir, "path")
		}
		for _, entry := range entries {
			if err == nil && entry.Name() != "docker" {
				err = os.Symlink(filepath.Join(dir, entry.Name()), filepath.Join(dirs[i], entry.Name()))
			}
		}
		if err != nil {
			return "", fmt.Errorf("hiding the docker command in %s: %w", dir, err)
		}
	}
	return strings.Join(dirs, ":"), nil
}

func (a *agent) Call(ctx context.Context, op protocol.Op, params, result any) error {
	a.h.note(a.name, "%s", describeRequest(op, params))
	err := a.Process.Call(ctx, op, params, result)
	if err != nil {
		a.h.note(a.name, "%s failed: %v", op, err)
	}
	_, lacking := errors.AsType[adapter.Unsupported](err)
	if _, fatal := errors.AsType[adapter.Fatal](err); fatal || lacking {
		a.h.noteError(err)
	}
	return err
}

func (a *agent) CloseInput() {
	select {
	case <-a.Exited():
	default:
		a.h.note(a.name, "exit")
	}
	a.Process.CloseInput()
}

func (a *agent) Signal(s os.Signal) {
	a.h.note(a.name, "signal: %v", s)
	a.Process.Signal(s)
}
