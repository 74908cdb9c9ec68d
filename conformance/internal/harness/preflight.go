package harness

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/adapter"
	"github.com/hermes-conformance/hermes-conformance/spec"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

const (
	firstOpenWait = 60 * time.Second
	firstExitWait = 20 * time.Second
)

// Preflight shakes hands and makes one open, to learn whether the
// implementation goes through the tap. The open is in opt-out mode, with the
// reaper off and a random profile, so it harms nothing even where it does not.
func Preflight(ctx context.Context, config Config) (protocol.Handshake, error) {
	h, err := New(config, 0, spec.Needs{})
	if err != nil {
		return protocol.Handshake{}, err
	}
	handshake, err := h.preflight(ctx)
	h.Stop()
	defer h.Remove(context.WithoutCancel(ctx))
	for _, a := range h.launched() {
		if violation := a.Violation(); violation != nil {
			err = violation
		}
	}
	if err == nil {
		handshake.Name, handshake.Version = h.Redact(handshake.Name), h.Redact(handshake.Version)
		return handshake, nil
	}
	message := h.Redact(err.Error())
	if _, fatal := errors.AsType[adapter.Fatal](err); !fatal && h.Log() != "" {
		message += "\nThe end of its stderr:\n  " + strings.ReplaceAll(h.Log(), "\n", "\n  ")
	}
	return handshake, errors.New(message)
}

func (h *Harness) preflight(ctx context.Context) (protocol.Handshake, error) {
	home := filepath.Join(h.Dir, "profiles", "hc-"+h.Run)
	if err := os.MkdirAll(home, 0o755); err != nil {
		return protocol.Handshake{}, err
	}
	a, err := h.launch(ctx, spec.Launch{Dir: h.Dir, Env: map[string]string{
		"HOME": h.Dir, "HERMES_HOME": home,
		"TERMINAL_ENV": "docker", "TERMINAL_DOCKER_IMAGE": h.config.Image, "TERMINAL_CONTAINER_PERSISTENT": "false",
		"TERMINAL_DOCKER_PERSIST_ACROSS_PROCESSES": "false", "TERMINAL_DOCKER_ORPHAN_REAPER": "false",
	}})
	if err != nil {
		return protocol.Handshake{}, err
	}
	if slices.Equal(a.handshake.Areas, []string{"dashboard"}) {
		return a.handshake, nil
	}

	opening, cancel := context.WithTimeout(ctx, h.config.Scaled(firstOpenWait))
	defer cancel()
	session := protocol.Session{Task: new("hc-" + h.Run)}
	err = a.Call(opening, protocol.OpOpen, protocol.OpenParams{Session: session, Tool: protocol.ToolTerminal}, nil)
	if _, refused := errors.AsType[spec.Refusal](err); err != nil && !refused {
		return a.handshake, err
	}

	// Its own exit removes the container, wherever that is.
	a.CloseInput()
	select {
	case <-a.Exited():
	case <-ctx.Done():
	case <-time.After(h.config.Scaled(firstExitWait)):
	}
	return a.handshake, h.judgeFirstOpen(err)
}

func (h *Harness) judgeFirstOpen(refusal error) error {
	journal := h.Journal()
	if len(h.Unmodelled()) > 0 || slices.ContainsFunc(journal, func(c spec.Call) bool { return c.Verb == spec.Create }) {
		return nil
	}
	const stopped = "no check was run, because the implementation's reaper could reach containers that are not the suite's"
	switch {
	case refusal != nil && len(journal) > 0:
		return fmt.Errorf("the first open failed before it asked for a container: %w", refusal)
	case refusal != nil:
		return fmt.Errorf("the first open failed: %w\nit made no call to the engine, so if that error is Docker's, it ignores DOCKER_HOST\n%s",
			refusal, stopped)
	default:
		return errors.New("the first open reported success, but created no container through DOCKER_HOST: " +
			"the implementation ignores that variable, or the adapter does nothing\n" + stopped)
	}
}
