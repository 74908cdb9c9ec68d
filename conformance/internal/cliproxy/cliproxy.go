// Package cliproxy is the docker and podman on an adapter's PATH. Those processes
// only relay (see package relay): the check's own process records each command
// line, and then runs the fake CLI for it or sends it on to the real docker.
package cliproxy

import (
	"context"
	"io"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/cliproxy/relay"
	"github.com/hermes-conformance/hermes-conformance/fakes/cli"
)

// Server serves the commands of one check.
type Server struct {
	listener *net.UnixListener
	// docker is the real command, or "" for the fake.
	docker string
	failed func(args []string, status int, stderr string)

	mu          sync.Mutex
	invocations [][]string
	unmodelled  []string
}

// Listen serves the commands whose DOCKER_HOST is a socket in dir. docker is the
// real command, or "" for the fake. failed hears of each fake one that fails.
func Listen(dir, docker string, failed func(args []string, status int, stderr string)) (*Server, error) {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(dir, relay.Socket)})
	if err != nil {
		return nil, err
	}
	s := &Server{listener: listener, docker: docker, failed: failed}
	go func() {
		for {
			conn, err := listener.AcceptUnix()
			if err != nil {
				return
			}
			go s.serve(conn)
		}
	}()
	return s, nil
}

// Close takes no further command.
func (s *Server) Close() { s.listener.Close() }

// Invocations returns the command lines so far, each with its program's name.
func (s *Server) Invocations() [][]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.invocations)
}

// Unmodelled names the subcommands and flags that the fake CLI lacked.
func (s *Server) Unmodelled() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.unmodelled)
}

func (s *Server) serve(conn *net.UnixConn) {
	defer conn.Close()
	r, err := readRequest(conn)
	if err != nil {
		r.close()
		return
	}
	s.mu.Lock()
	s.invocations = append(s.invocations, r.args)
	s.mu.Unlock()

	answer := append([]byte{relay.Become}, s.docker...)
	if s.docker == "" || r.args[0] == "podman" {
		answer = []byte{relay.Exit, byte(s.runFake(conn, r))}
	}
	// Whoever reads the command's output must see its end when the command exits.
	r.close()
	_, _ = conn.Write(answer)
}

func (s *Server) runFake(conn net.Conn, r request) int {
	// The relay says no more, so the end of its connection is its death by a signal.
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, conn)
		cancel()
	}()

	var complaint head
	status := cli.Run(ctx, r.args[1:], cli.Options{
		Podman: r.args[0] == "podman", Env: r.env, Dir: r.dir,
		Stdin: mortalReader{ctx, r.streams[0]}, Stdout: r.streams[1], Stderr: io.MultiWriter(&complaint, r.streams[2]),
		Unmodelled: func(what string) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.unmodelled = append(s.unmodelled, what)
		},
	})
	if status != 0 && ctx.Err() == nil {
		s.failed(r.args, status, complaint.String())
	}
	return status
}

// head keeps the start of what is written to it.
type head struct {
	mu   sync.Mutex
	text strings.Builder
}

func (h *head) Write(data []byte) (int, error) {
	const limit = 64 << 10
	h.mu.Lock()
	defer h.mu.Unlock()
	h.text.Write(data[:min(len(data), limit-h.text.Len())])
	return len(data), nil
}

func (h *head) String() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.text.String()
}
