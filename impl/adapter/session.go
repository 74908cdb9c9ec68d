package adapter

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hermes-conformance/hermes-conformance/impl/sandbox"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// maxOutput is the most output that fits in one line of the protocol, as base64.
const maxOutput = protocol.MaxLine/4*3 - 1024

func task(s protocol.Session) sandbox.Task {
	t := sandbox.Task{Subagent: s.Subagent}
	if s.Task != nil {
		t.ID = *s.Task
	}
	if s.Subagent {
		t.Session = s.Parent
	} else if s.Plain {
		t.Session = cmp.Or(t.ID, sandbox.DefaultTask)
	}
	return t
}

// open serves both tools: commands and files are methods of one sandbox.
func (a *agent) open(ctx context.Context, p protocol.OpenParams) (protocol.OpenResult, error) {
	manager, cfg, err := a.loaded()
	if err != nil {
		return protocol.OpenResult{}, err
	}
	wanted := task(p.Session)
	wanted.Folder, wanted.Image = p.Cwd, p.Image
	box, err := manager.Open(ctx, wanted, p.Forward...)
	if err != nil {
		return protocol.OpenResult{}, err
	}
	return protocol.OpenResult{Warnings: slices.Concat(cfg.Warnings, box.Warnings())}, nil
}

func (a *agent) exec(ctx context.Context, p protocol.ExecParams) (protocol.ExecResult, error) {
	manager, _, err := a.loaded()
	if err != nil {
		return protocol.ExecResult{}, err
	}
	box, err := manager.Get(task(p.Session))
	if err != nil {
		return protocol.ExecResult{}, err
	}
	output := boundedOutput{}
	cmd := sandbox.Command{Script: p.Command, Stdout: &output, Timeout: time.Duration(p.TimeoutSeconds) * time.Second, Session: task(p.Session).Session}
	if len(p.Stdin) > 0 {
		cmd.Stdin = bytes.NewReader(p.Stdin)
	}
	result, err := box.Exec(ctx, cmd)
	return protocol.ExecResult{Output: output, Status: result.Status}, err
}

func (a *agent) close(ctx context.Context, p protocol.CloseParams) error {
	if p.Way != "" && p.Way != protocol.WayClose {
		return fmt.Errorf("%w: closing by way of %q", errors.ErrUnsupported, p.Way)
	}
	if !p.Force {
		return a.ifLoaded(func(m *sandbox.Manager) error { return m.Close(ctx, task(p.Session)) })
	}
	manager, _, err := a.loaded()
	if err == nil {
		_, err = manager.Remove(ctx, task(p.Session))
	}
	return err
}

// boundedOutput refuses what a response could not carry.
type boundedOutput []byte

func (b *boundedOutput) Write(p []byte) (int, error) {
	if len(*b)+len(p) > maxOutput {
		return 0, fmt.Errorf("a response holds at most %d MiB of output", maxOutput>>20)
	}
	*b = append(*b, p...)
	return len(p), nil
}
