// Package shell runs commands through bash processes that are kept open, so
// that a command costs a process and not a new connection to the container.
//
// Each command gets a new bash, from a kept shell that does nothing else
// meanwhile. One whose command leaves processes behind is never used again, so
// their output cannot reach a later command. It needs bash 4.1 and Linux's /proc.
package shell

import (
	"context"
	"io"
	"log/slog"
	"sync"
	"time"
)

const (
	// silence is how long a shell may be quiet before Options.Silent is called.
	silence = 250 * time.Millisecond
	// A kept shell and a new one have this long to answer.
	keptLimit = 10 * time.Second
	newLimit  = 30 * time.Second
	// maxStarting bounds the shells that start at once. The runtime needs several
	// threads for each, and they count against the container's PID limit.
	maxStarting = 8
	// Idle shells beyond spare are closed after spareTime without a command.
	spare     = 2
	spareTime = 30 * time.Second
)

// Starter runs a program where the commands are to run, until it or ctx ends.
// The user is "UID:GID", or empty for the one that commands have.
type Starter func(ctx context.Context, user string, argv []string, stdin io.Reader, stdout, stderr io.Writer) (status int, err error)

// Options configure a Pool. All are required.
type Options struct {
	Start Starter
	// Silent is called when a shell is slow to answer, as in a paused container.
	Silent func(context.Context)
	// Dir is the first working directory. Home stands in for one that has gone.
	Dir, Home string
	// Moved is told of each new working directory. It must not call the pool.
	Moved  func(dir string)
	Logger *slog.Logger
}

// StartError says that no shell could take a command, which has therefore not run.
type StartError struct {
	// Output is what the shell, or the client that starts it, printed.
	Output string
	Err    error
}

func (e *StartError) Error() string {
	switch {
	case e.Err != nil:
		return "starting bash: " + e.Err.Error()
	case e.Output != "":
		return "starting bash: " + e.Output
	}
	return "starting bash: it ended without a word"
}

func (e *StartError) Unwrap() error { return e.Err }

// Pool is a set of shells that share a working directory and exported variables.
type Pool struct {
	options              Options
	starting, startingUp chan struct{}

	mu       sync.Mutex
	idle     []*conn
	trimmer  *time.Timer
	closed   bool
	state    state
	exported map[string]string
	// dirs has the directory of each session that has moved.
	dirs map[string]string
}

// New returns a pool that has no shell yet.
func New(options Options) *Pool {
	p := &Pool{
		options:    options,
		starting:   make(chan struct{}, maxStarting),
		startingUp: make(chan struct{}, 1),
		state:      state{dir: options.Dir},
		exported:   map[string]string{},
		dirs:       map[string]string{},
	}
	p.trimmer = time.AfterFunc(spareTime, func() { p.trim(spare) })
	return p
}

// Warm starts a shell for the next command, and does not wait for it.
func (p *Pool) Warm() {
	if c, err := dial(p.options.Start); err == nil {
		p.release(c, true)
	}
}

// Close ends the idle shells. A running command finishes, and its shell ends then.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closed = true
	p.trimmer.Stop()
	p.mu.Unlock()
	p.trim(0)
}

// acquire returns a shell that is ready for the command.
func (p *Pool) acquire(ctx context.Context, cmd Command) (*conn, error) {
	mode := "apart"
	if cmd.Stderr == nil {
		mode = "merged"
	}
	for c := p.takeIdle(); c != nil; c = p.takeIdle() {
		err := c.ready(ctx, mode, keptLimit, p.options.Silent)
		if err == nil {
			return c, nil
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
	}
	select {
	case p.starting <- struct{}{}:
		defer func() { <-p.starting }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	c, err := dial(p.options.Start)
	if err == nil {
		err = c.ready(ctx, mode, newLimit, p.options.Silent)
	}
	if err != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return c, err
}

func (p *Pool) takeIdle() *conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	c := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return c
}

func (p *Pool) release(c *conn, usable bool) {
	if !usable {
		c.close()
		return
	}
	p.mu.Lock()
	closed := p.closed
	p.idle = append(p.idle, c)
	if !closed && len(p.idle) > spare {
		p.trimmer.Reset(spareTime)
	}
	p.mu.Unlock()
	if closed {
		p.trim(0)
	}
}

// trim closes all but keep of the idle shells.
func (p *Pool) trim(keep int) {
	p.mu.Lock()
	keep = min(keep, len(p.idle))
	surplus := p.idle[keep:]
	p.idle = p.idle[:keep:keep]
	p.mu.Unlock()
	var closing sync.WaitGroup
	for _, c := range surplus {
		closing.Go(c.close)
	}
	closing.Wait()
}
