package main

import (
	"context"
	"fmt"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

const (
	// boundDir is on the host, and layerDir is lost with its container.
	boundDir = "/workspace"
	layerDir = "/opt"
	// journal gets each command's id as it begins.
	journal       = boundDir + "/journal"
	timeoutStatus = 124
)

// content is what an acknowledged file holds.
func content(file string) string { return path.Base(file) }

func (w *worker) step(ctx context.Context) {
	if !w.open {
		w.openSandbox(ctx)
		return
	}
	dir := boundDir
	if w.random.IntN(2) == 0 && !w.optOut {
		dir = layerDir
	}
	switch n := w.random.IntN(100); {
	case n < 4 && !w.holds:
		w.closeSandbox(ctx)
	case n < 6:
		w.timeOut(ctx)
	case n < 12:
		var burst sync.WaitGroup
		for range 3 {
			burst.Go(func() { w.write(ctx, dir, "") })
		}
		burst.Wait()
	case n < 25: // Slow, so that kills and restarts land inside commands.
		w.write(ctx, dir, "sleep 0.5 &&")
	case n < 55:
		w.readBack(ctx)
	default:
		w.write(ctx, dir, "")
	}
}

func (w *worker) openSandbox(ctx context.Context) {
	w.open = w.request(ctx, "open", func(ctx context.Context) error { return w.agent.Open(ctx, w.task) })
	if w.open {
		w.container, _ = w.exec(ctx, w.newID(), protocol.ExecParams{Command: "echo $HOSTNAME"}, 0)
	}
}

func (w *worker) closeSandbox(ctx context.Context) {
	began := time.Now()
	w.open = false
	params := protocol.CloseParams{Session: protocol.Session{Task: &w.task}, Way: protocol.WayClose}
	if !w.request(ctx, "close", func(ctx context.Context) error { return w.agent.Call(ctx, protocol.OpClose, params, nil) }) {
		return
	}
	if !w.optOut {
		w.ledger.count(closes)
	} else if !w.ledger.outageSince(began) && !w.killed.Load() {
		w.ledger.count(teardowns)
		w.ledger.update(func() { w.ledger.tornDown[w.container] = true })
	}
}

// exec journals a command, runs it, and reports whether it ended with status.
func (w *worker) exec(ctx context.Context, id string, params protocol.ExecParams, status int) (output string, ok bool) {
	params.Command = fmt.Sprintf("echo %s >>%s && %s", id, journal, params.Command)
	ok = w.request(ctx, params.Command, func(ctx context.Context) error {
		result, err := w.agent.Exec(ctx, w.task, params)
		output = strings.TrimSpace(string(result.Output))
		if err == nil && result.Status != status {
			return fmt.Errorf("status %d with output %q", result.Status, output)
		}
		return err
	})
	return output, ok
}

func (w *worker) write(ctx context.Context, dir, prelude string) {
	id := w.newID()
	file := dir + "/files/" + id
	output, ok := w.exec(ctx, id, protocol.ExecParams{
		Command: fmt.Sprintf("%s mkdir -p %s/files && cat >%s && echo %s", prelude, dir, file, id),
		Stdin:   []byte(content(file) + "\n"),
	}, 0)
	if ok && output == id {
		w.ledger.acknowledge(w.task, file)
	} else if ok {
		w.ledger.violate(wrong, id, "a write printed %q", output)
	}
}

// readBack reads a file that any agent of the task wrote.
func (w *worker) readBack(ctx context.Context) {
	file := w.ledger.anyFile(w.task, w.random)
	if file == "" || w.optOut && !strings.HasPrefix(file, boundDir) {
		return
	}
	output, ok := w.exec(ctx, w.newID(), protocol.ExecParams{Command: fmt.Sprintf("if [ -e %s ]; then cat %[1]s; fi", file)}, 0)
	if !ok {
		return
	}
	w.ledger.count(reads)
	if output != content(file) {
		w.ledger.violate(lost, file, "agent %d read %q at %s", w.number, output, time.Now().Format(time.TimeOnly))
	}
}

func (w *worker) timeOut(ctx context.Context) {
	if _, ok := w.exec(ctx, w.newID(), protocol.ExecParams{Command: "sleep 30", TimeoutSeconds: 1}, timeoutStatus); ok {
		w.ledger.count(timeouts)
	}
}
