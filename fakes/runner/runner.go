// Package runner runs the fake CLI inside the calling process, against any
// HTTP handler: the fake engine, or a wrapper around it that injects faults.
// It opens no port and starts no process.
package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"syscall"

	"github.com/hermes-conformance/hermes-conformance/fakes/cli"
)

// A Runner stands in for the docker command. It is safe for concurrent use.
type Runner struct {
	// Podman selects Podman's dialect. Set it before the first Run.
	Podman bool

	handler http.Handler
}

// New returns a runner whose commands call h.
func New(h http.Handler) *Runner { return &Runner{handler: h} }

// Run runs one command, given without the program's name, and returns its exit
// status. env is the command's environment; the streams may be nil. The error
// is that of ctx, if it ended: a command that fails just has a status.
func (r *Runner) Run(ctx context.Context, args, env []string, stdin io.Reader, stdout, stderr io.Writer) (status int, err error) {
	if err := ctx.Err(); err != nil {
		return -1, err
	}
	// Handlers that still wait when the command ends are released, hijacked ones too.
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	l := &listener{conns: make(chan net.Conn), done: serving.Done()}
	server := &http.Server{Handler: r.handler, BaseContext: func(net.Listener) context.Context { return serving }}
	go func() { _ = server.Serve(l) }()
	context.AfterFunc(serving, func() { _ = server.Close() })

	status = cli.Run(ctx, args, cli.Options{Podman: r.Podman, Env: env, Stdin: stdin, Stdout: stdout, Stderr: stderr, Dial: l.dial})
	if err := ctx.Err(); err != nil {
		return -1, err
	}
	return status, nil
}

// A listener accepts the connections of one command.
type listener struct {
	conns chan net.Conn
	done  <-chan struct{}
}

func (l *listener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.done:
		return nil, net.ErrClosed
	}
}

func (*listener) Close() error { return nil }

func (*listener) Addr() net.Addr { return &net.UnixAddr{Net: "unix"} }

func (l *listener) dial(context.Context) (net.Conn, error) {
	client, server, err := socketPair()
	if err != nil {
		return nil, fmt.Errorf("making a socket pair: %w", err)
	}
	select {
	case l.conns <- server:
		return client, nil
	case <-l.done:
		return nil, errors.Join(net.ErrClosed, client.Close(), server.Close())
	}
}

// socketPair is used rather than net.Pipe, which cannot close one direction to
// end a command's stdin.
func socketPair() (net.Conn, net.Conn, error) {
	// The lock keeps the descriptors from children until they are close-on-exec.
	syscall.ForkLock.RLock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fds[0])
		syscall.CloseOnExec(fds[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	left, right := os.NewFile(uintptr(fds[0]), "client"), os.NewFile(uintptr(fds[1]), "server")
	defer left.Close()
	defer right.Close()
	client, err := net.FileConn(left)
	if err != nil {
		return nil, nil, err
	}
	server, err := net.FileConn(right)
	if err != nil {
		return nil, nil, errors.Join(err, client.Close())
	}
	return client, server, nil
}
