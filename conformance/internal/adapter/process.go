// Package adapter runs an adapter process and speaks the protocol to it. It
// tells the implementation's own errors from hangs, crashes and violations.
package adapter

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/proctree"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// drainWait is how long output may trail the end of the process, and the reverse.
const drainWait = time.Second

// Options describe a process.
type Options struct {
	Command []string
	Dir     string
	Env     []string
	// Tag marks the process and all that it starts. See package proctree.
	Tag string
	// ForkServer, if set, is the socket of a server that starts the process in place of Command.
	ForkServer string
}

// Process is a running adapter.
type Process struct {
	child
	// ending is how it ended, once it has exited.
	ending string
	tag    string
	stderr tail
	// pipes are this side of stdin, stdout and stderr.
	stdin, stdout, errout *os.File
	writing               sync.Mutex
	// unfinished is the length of the line that is being read.
	unfinished atomic.Int64
	killed     atomic.Bool

	exited chan struct{}
	// silent is closed when no further answer can come.
	silent chan struct{}

	mu        sync.Mutex
	lastID    int64
	pending   map[int64]chan protocol.Response
	violation error
}

// Start starts the process, in a process group of its own.
func Start(o Options) (*Process, error) {
	p := &Process{
		tag: o.Tag, exited: make(chan struct{}), silent: make(chan struct{}),
		pending: map[int64]chan protocol.Response{},
	}
	o.Env = slices.Concat(o.Env, []string{proctree.Variable + "=" + o.Tag})
	start := execute
	if o.ForkServer != "" {
		start = fork
	}

	// The pipes are our own, so that a child that inherits them cannot hold up Wait.
	childIn, stdin, errIn := os.Pipe()
	stdout, childOut, errOut := os.Pipe()
	errout, childErr, errErr := os.Pipe()
	p.stdin, p.stdout, p.errout = stdin, stdout, errout
	err := errors.Join(errIn, errOut, errErr)
	if err == nil {
		p.child, err = start(o, [3]*os.File{childIn, childOut, childErr})
	}
	closeAll(childIn, childOut, childErr)
	if err != nil {
		closeAll(stdin, stdout, errout)
		return nil, fmt.Errorf("starting the adapter: %w", err)
	}
	go p.watch()
	return p, nil
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		f.Close()
	}
}

func spawn(work func()) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	return done
}

// watch declares the process silent when it has ended, closed its stdout or
// broken the protocol, once its last words are in.
func (p *Process) watch() {
	defer close(p.silent)
	logged := spawn(func() { _, _ = io.Copy(&p.stderr, p.errout) })
	answered := spawn(func() { p.readResponses(p.stdout) })
	go func() {
		p.ending = p.wait()
		close(p.exited)
	}()
	select {
	case <-answered:
	case <-p.exited:
	}
	deadline := time.After(drainWait)
	for _, done := range []<-chan struct{}{answered, p.exited, logged} {
		select {
		case <-done:
		case <-deadline:
			return
		}
	}
}

// CloseInput asks for a normal exit.
func (p *Process) CloseInput() { p.stdin.Close() }

// Signal signals the process alone.
func (p *Process) Signal(s os.Signal) {
	select {
	case <-p.exited:
	default:
		_ = syscall.Kill(p.pid, s.(syscall.Signal))
	}
}

// Exited is closed when the process itself has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Lingers says whether the process, or any that it started, is alive.
func (p *Process) Lingers() bool { return proctree.Alive(p.pid, p.tag) }

// Log returns the end of its stderr.
func (p *Process) Log() string { return p.stderr.String() }

// Kill ends the process and all that it started.
func (p *Process) Kill() {
	p.killed.Store(true)
	proctree.Kill(p.pid, p.tag)
	<-p.exited
	<-p.silent
	closeAll(p.stdin, p.stdout, p.errout)
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	data []byte
}

const tailSize = 256 << 10

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, data...)
	if len(t.data) > 2*tailSize {
		t.data = append(t.data[:0], t.data[len(t.data)-tailSize:]...)
	}
	return len(data), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.data)
}
