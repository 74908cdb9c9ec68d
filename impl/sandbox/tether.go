package sandbox

import (
	"context"
	"io"
	"os"
	"sync"
)

const (
	// holdTether runs in an opt-out container for as long as its owner lives.
	holdTether = "read -r x; kill 1"
	// awaitTether is such a container's main program. It gives up on an owner
	// that died between the start and the tether. It looks for the tether's
	// process, because a command could delete any file.
	awaitTether = `i=0; while [ $((i+=1)) -le 30 ] || ! kill $$; do for p in /proc/[0-9]*; do
read -r c <$p/cmdline; [ "$c" != "sh-c` + holdTether + `" ] || exit 0; done; sleep 1; done 2>/dev/null & exec sleep infinity`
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
		_, _ = s.startShell(ctx, "", []string{"sh", "-c", holdTether}, theirs, io.Discard, io.Discard)
	})
	return func() { cancel(); _ = ours.Close(); watcher.Wait() }
}
