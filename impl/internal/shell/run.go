package shell

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"time"
)

const (
	// asideLimit bounds the delivery of a signal.
	asideLimit = 10 * time.Second
	// drainLimit bounds the wait for a killed command's last output.
	drainLimit = 2 * time.Second
)

var (
	// ErrTimeout says that a command was killed because its time was up.
	ErrTimeout = errors.New("the command timed out")
	// ErrLost says that a command may or may not have run to its end.
	ErrLost = errors.New("the connection to the container ended during the command, which was not run again")
)

// Command is a bash script and its surroundings.
type Command struct {
	Script string
	// Stdin and Stdout may be nil. A nil Stderr joins Stdout.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Timeout counts from the command's start. Zero or less means none.
	Timeout time.Duration
	// Signals are passed on to the command's process group.
	Signals <-chan os.Signal
}

// Run runs a command at most once and returns its exit status. When ctx ends,
// the time is up, or the input or output fails, the command's processes are
// killed and the error is the cause.
func (p *Pool) Run(ctx context.Context, cmd Command) (int, error) {
	if strings.Contains(cmd.Script, "\x00") {
		return 0, errors.New("the command contains a NUL byte, which bash cannot take: pass binary data on stdin")
	}
	last := streams(cmd.Stdin)
	c, err := p.acquire(ctx, mode(cmd))
	if err != nil {
		return 0, err
	}
	before := p.snapshot()
	end, err := p.supervise(ctx, c, cmd, before.setup(p.options.Home))
	if err == nil {
		p.save(before, end)
	}
	if err != nil || last || end.left {
		c.close()
	} else {
		p.release(c)
	}
	return end.status, err
}

// supervise runs a command on a ready shell, and kills it if need be.
func (p *Pool) supervise(ctx context.Context, c *conn, cmd Command, setup string) (ending, error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	if cmd.Timeout > 0 {
		defer time.AfterFunc(cmd.Timeout, func() { abort(ErrTimeout) }).Stop()
	}
	tag := tagVariable + "=" + rand.Text()

	var (
		end  ending
		err  error
		done = make(chan struct{})
	)
	go func() {
		defer close(done)
		end, err = converse(c, cmd, setup+"export "+tag, abort)
	}()
	for {
		select {
		case <-done:
			if cause := context.Cause(ctx); cause != nil {
				return ending{}, cause
			}
			return end, err
		case signal := <-cmd.Signals:
			if number, ok := signal.(syscall.Signal); ok {
				p.aside(ctx, fmt.Sprintf("kill -%d -- -%d", number, c.job))
			}
		case <-ctx.Done():
			p.aside(ctx, fmt.Sprintf("driver=%d job=%d tag=%s; %s", c.driver, c.job, tag, oneLine(killScript)))
			giveUp := time.AfterFunc(drainLimit, c.close)
			<-done
			giveUp.Stop()
			return ending{}, context.Cause(ctx)
		}
	}
}

// converse sends a command with its input, and receives its output.
func converse(c *conn, cmd Command, setup string, abort func(error)) (ending, error) {
	streamed := streams(cmd.Stdin)
	redirect, err := redirections(cmd)
	if err != nil {
		return ending{}, err
	}
	c.send(redirect+setup, cmd.Script)
	if streamed {
		go c.feed(cmd.Stdin, abort)
	}
	fail := func(err error) { abort(fmt.Errorf("writing the command's output: %w", err)) }
	if cmd.Stderr == nil {
		return c.receive(&guardedWriter{cmd.Stdout, fail}, nil)
	}
	return c.receive(&guardedWriter{cmd.Stdout, fail}, &guardedWriter{cmd.Stderr, fail})
}

// aside runs a script of our own in another shell, even if ctx has ended.
func (p *Pool) aside(ctx context.Context, script string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), asideLimit)
	defer cancel()
	cmd := Command{Script: script}
	c, err := p.acquire(ctx, mode(cmd))
	if err == nil {
		keep := context.AfterFunc(ctx, c.close)
		var end ending
		if end, err = converse(c, cmd, "", nil); keep() && err == nil && !end.left {
			p.release(c)
			return
		}
		c.close()
	}
	if err != nil {
		p.options.Logger.WarnContext(ctx, "could not signal a command, which may still be running", "error", err)
	}
}
