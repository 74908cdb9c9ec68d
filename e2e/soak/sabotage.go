package main

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/dockercli"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// commitSabotage does real harm of each kind, and leaves the counters to find it.
func (s *soak) commitSabotage(ctx context.Context) error {
	impatient := *s
	w := &worker{soak: &impatient, role: roleOf(0), number: agents}
	var err error
	if w.agent, err = startAgent(s.environ(), s.log); err != nil {
		return err
	}
	defer func() { _ = w.agent.exit(ctx) }()
	w.openSandbox(ctx)

	w.write(ctx, boundDir, "")
	files := s.ledger.files[w.task]
	if len(files) == 0 {
		return errors.New("no file was written")
	}
	err = os.Remove(s.onHost(w.task, files[len(files)-1]))

	twice := w.newID()
	w.exec(ctx, twice, protocol.ExecParams{Command: "true"}, 0)
	w.exec(ctx, twice, protocol.ExecParams{Command: "true"}, 0)
	w.write(ctx, boundDir, "echo noise &&")
	w.write(ctx, boundDir, "false &&")

	impatient.stuck = time.Second
	err = errors.Join(err, w.agent.Signal(syscall.SIGSTOP))
	w.write(ctx, boundDir, "")

	profile := filepath.Base(s.home)
	for _, labels := range [][]string{
		dockercli.Labels(profile, w.task),
		append(dockercli.Labels("beyond-the-sweep", w.task), "--label=hermes-private=1"),
	} {
		_, runErr := s.daemon.Run(ctx, slices.Concat([]string{"run", "--network=none"}, labels, []string{s.image, "true"})...)
		err = errors.Join(err, runErr)
	}
	return err
}

// leak makes an agent hold more goroutines, descriptors and memory for ever.
func leak() {
	for range 4 {
		file, _ := os.Open(os.DevNull)
		memory := bytes.Repeat([]byte{1}, 128<<10)
		go func() {
			for range time.Tick(time.Hour) {
				runtime.KeepAlive(file)
				runtime.KeepAlive(memory)
			}
		}()
	}
}
