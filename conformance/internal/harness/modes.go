package harness

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/hermes-conformance/hermes-conformance/spec"
)

// Unstaged says why this machine cannot set a check up, which is then not applicable.
type Unstaged string

func (u Unstaged) Error() string { return string(u) }

// launchBound starts an adapter that cannot read a file against its mode.
func (h *Harness) launchBound(ctx context.Context, l spec.Launch) (a *agent, err error) {
	closed := filepath.Join(h.Dir, "closed")
	if err := os.WriteFile(closed, nil, 0); err != nil {
		return nil, err
	}
	defer os.Remove(closed)
	// A child is asked, because root gets its powers anew with each program.
	bound := func() bool {
		_, refused := errors.AsType[*exec.ExitError](exec.Command("cat", closed).Run())
		return refused
	}
	if bound() {
		return h.launch(ctx, l)
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		// Capabilities belong to a thread. This one is never unlocked, so nothing else runs on it.
		runtime.LockOSThread()
		if dropModeOverrides() != nil || !bound() {
			err = Unstaged("this user can read a file in the temporary folder whatever its mode: run as a user other than root")
		} else if a, err = h.launch(ctx, l); err != nil && ctx.Err() == nil {
			err = Unstaged("without root's power over file modes the adapter does not start, so run as its owner: " + err.Error())
		}
	}()
	<-done
	return a, err
}
