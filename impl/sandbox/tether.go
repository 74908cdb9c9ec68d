package sandbox

import (
	"context"
	"io"
	"os"
	"sync"
)

const (
	// holdTether runs in an opt-out container for as long as its owner lives.
	holdTether = ": >/tmp/.hermes-tethered; read -r; kill 1"
	// awaitTether is such a container's main program. It gives up on an owner
	// that died between the start and the tether.
	awaitTether = "sleep 30; test -e /tmp/.hermes-tethered && exec sleep infinity"
)

// tether makes the container stop when this process ends, however it ends: the
// kernel then closes the pipe that a process in the container is reading.
func (s *Sandbox) tether() (untether func()) {
	theirs, ours, err := os.Pipe()
	if err != nil {
		s.manager.log.Warn("the container will keep running if this process is killed", "error", err)
		return func() {}
	}
	ctx, cancel := context.WithCancel(context.Background())
	var watcher sync.WaitGroup
	watcher.Go(func() {
		defer theirs.Close()
		_, _ = s.startShell(ctx, []string{"bash", "-c", holdTether}, theirs, io.Discard, io.Discard)
	})
	return func() { cancel(); _ = ours.Close(); watcher.Wait() }
}
