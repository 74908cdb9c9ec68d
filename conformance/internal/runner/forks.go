package runner

import (
	"context"
	"sync"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/harness"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/hermes"
)

// forkServer is the run's, from the first time that it is worth having.
type forkServer struct {
	mu     sync.Mutex
	socket string
	stop   func()
}

func (f *forkServer) open(ctx context.Context, config harness.Config) (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.stop == nil {
		f.socket, f.stop, err = hermes.StartForkServer(ctx, config.Command, config.Env)
	}
	if ctx.Err() != nil {
		return errInterrupted
	}
	return err
}

// address is "" until it is open.
func (f *forkServer) address() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.socket
}

func (f *forkServer) close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.stop != nil {
		f.stop()
	}
}
