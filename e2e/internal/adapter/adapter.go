// Package adapter runs an adapter as a child process and sends it requests.
package adapter

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// ErrEnded is for a request whose adapter ended without answering it.
var ErrEnded = errors.New("the adapter ended")

// Process is a running adapter. Its methods are safe for concurrent use.
type Process struct {
	cmd     *exec.Cmd
	stdin   io.WriteCloser
	lastID  atomic.Int64
	waiting sync.Map // From a request's id to the channel for its response.
	ended   chan struct{}
	err     error // How it ended, once ended is closed.
}

// Start runs cmd in a process group of its own, and takes its stdin and stdout.
func Start(cmd *exec.Cmd) (*Process, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.WaitDelay = time.Second
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("starting an adapter: %w", err)
	}
	p := &Process{cmd: cmd, stdin: stdin, ended: make(chan struct{})}
	go func() {
		defer close(p.ended)
		err := p.read(stdout)
		if err != nil {
			p.KillGroup()
		}
		p.err = errors.Join(err, cmd.Wait())
	}()
	return p, nil
}

func (p *Process) read(stdout io.Reader) error {
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, protocol.MaxLine+1)
	for lines.Scan() {
		var response protocol.Response
		if err := json.Unmarshal(lines.Bytes(), &response); err != nil {
			return fmt.Errorf("reading the response %.80q: %w", lines.Bytes(), err)
		}
		if answer, ok := p.waiting.LoadAndDelete(response.ID); ok {
			answer.(chan protocol.Response) <- response
		}
	}
	return lines.Err()
}

// Call sends a request and decodes its result. Both params and result may be
// nil. What the adapter lacks matches [errors.ErrUnsupported].
func (p *Process) Call(ctx context.Context, op protocol.Op, params, result any) error {
	response, err := p.exchange(ctx, op, params)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", op, err)
	case response.Unsupported != nil:
		return fmt.Errorf("%s: %w: %s", op, errors.ErrUnsupported, *response.Unsupported)
	case response.Error != nil:
		return fmt.Errorf("%s: %s", op, *response.Error)
	case result == nil:
		return nil
	}
	return json.Unmarshal(response.Result, result)
}

func (p *Process) exchange(ctx context.Context, op protocol.Op, params any) (response protocol.Response, err error) {
	request := protocol.Request{ID: p.lastID.Add(1), Op: op, Params: json.RawMessage("{}")}
	if params != nil {
		if request.Params, err = json.Marshal(params); err != nil {
			return response, err
		}
	}
	answer := make(chan protocol.Response, 1)
	p.waiting.Store(request.ID, answer)
	defer p.waiting.Delete(request.ID)
	// A line is one Write, which a file keeps whole. It fails if the adapter has ended, as is seen below.
	_ = json.NewEncoder(p.stdin).Encode(request)
	select {
	case response = <-answer:
		return response, nil
	case <-ctx.Done():
		return response, context.Cause(ctx)
	case <-p.ended:
	}
	if len(answer) > 0 {
		return <-answer, nil
	}
	return response, fmt.Errorf("%w (%s)", ErrEnded, describe(p.err))
}

func describe(exit error) string {
	if exit == nil {
		return "exit status 0"
	}
	return exit.Error()
}

// Open opens the task's sandbox with the terminal tool.
func (p *Process) Open(ctx context.Context, task string) error {
	return p.Call(ctx, protocol.OpOpen, protocol.OpenParams{Session: protocol.Session{Task: &task}, Tool: protocol.ToolTerminal}, nil)
}

// Exec runs a command in the task's sandbox.
func (p *Process) Exec(ctx context.Context, task string, params protocol.ExecParams) (result protocol.ExecResult, err error) {
	params.Task = &task
	err = p.Call(ctx, protocol.OpExec, params, &result)
	return result, err
}

// Signal signals the adapter alone, and not its children.
func (p *Process) Signal(signal syscall.Signal) error { return p.cmd.Process.Signal(signal) }

// KillGroup kills the adapter and its children, unless it has already ended.
func (p *Process) KillGroup() {
	select {
	case <-p.ended:
	default:
		_ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL)
	}
}

// Exit asks for a normal exit and waits for it. If ctx ends first, it kills the
// adapter and its children.
func (p *Process) Exit(ctx context.Context) error {
	_ = p.stdin.Close()
	select {
	case <-p.ended:
		return p.err
	case <-ctx.Done():
		p.KillGroup()
		<-p.ended
		return fmt.Errorf("exit: %w", context.Cause(ctx))
	}
}
