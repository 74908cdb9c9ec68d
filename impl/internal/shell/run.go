package shell

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	// drainLimit bounds the wait for a killed command's last output.
	drainLimit = 2 * time.Second
	// killGrace is how long the killing of a command may outlast the caller's context.
	killGrace = 10 * time.Second
	killTries = 3
)

var (
	// ErrTimeout says that a command was killed because its time was up.
	ErrTimeout = errors.New("the command timed out")
	// ErrNotKilled comes with the reason to kill a command, if that failed.
	ErrNotKilled = errors.New("the command could not be killed, so it may still be running")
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
	// Session, unless empty, has a working directory of its own, at first Options.Home.
	Session string
}

// Run runs a command at most once and returns its exit status. When ctx ends,
// the time is up, or the input or output fails, the command's processes are
// killed and the error is the cause.
func (p *Pool) Run(ctx context.Context, cmd Command) (int, error) {
	if strings.Contains(cmd.Script, "\x00") {
		return 0, errors.New("the command contains a NUL byte, which bash cannot take: pass binary data on stdin")
	}
	if err := p.startUp(ctx); err != nil {
		return 0, err
	}
	before := p.snapshot(cmd.Session)
	end, err := p.run(ctx, cmd, before)
	if err == nil {
		p.save(cmd.Session, before, end)
	}
	return end.status, err
}

func (p *Pool) run(ctx context.Context, cmd Command, s state) (ending, error) {
	last := streams(cmd.Stdin)
	c, err := p.acquire(ctx, cmd)
	if err != nil {
		return ending{}, err
	}
	end, err := p.supervise(ctx, c, cmd, s)
	p.release(c, err == nil && !last && !end.left)
	return end, err
}

// supervise runs a command on a ready shell, and kills it if need be.
func (p *Pool) supervise(caller context.Context, c *conn, cmd Command, s state) (ending, error) {
	ctx, abort := context.WithCancelCause(caller)
	defer abort(nil)
	timer := time.AfterFunc(cmd.Timeout, func() {
		if cmd.Timeout > 0 {
			abort(ErrTimeout)
		}
	})
	defer timer.Stop()
	// A command that has ended in time is not late for the wait for its jobs' output.
	lingers := func() { timer.Reset(keptLimit) }
	tag := tagVariable + "=" + rand.Text()

	var (
		end  ending
		err  error
		done = make(chan struct{})
	)
	go func() {
		defer close(done)
		end, err = converse(c, cmd, s.setup(p.options.Home, "export "+tag, cmd.Script), abort, lingers)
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
				if _, err := p.aside(ctx, "", fmt.Sprintf("kill -%d -- -%d; exit 0", number, c.job)); err != nil && ctx.Err() == nil {
					p.options.Logger.WarnContext(ctx, "could not pass a signal on to a command", "error", err)
				}
			}
		case <-ctx.Done():
			failure := p.kill(caller, c, tag)
			giveUp := time.AfterFunc(drainLimit, c.close)
			<-done
			giveUp.Stop()
			if failure != nil {
				// The failure is not wrapped: a StartError would invite a second run.
				return ending{}, fmt.Errorf("%w, and %w (%s)", context.Cause(ctx), ErrNotKilled, failure.Error())
			}
			return ending{}, context.Cause(ctx)
		}
	}
}

// converse sends a command with its input, and receives its output.
func converse(c *conn, cmd Command, setup string, abort func(error), lingers func()) (ending, error) {
	streamed := streams(cmd.Stdin)
	redirect, err := redirections(cmd)
	if err != nil {
		return ending{}, err
	}
	_, _ = fmt.Fprintf(c.stdin, "%d\n%s%s", len(redirect)+len(setup), redirect, setup) // A failure shows in receive.
	if streamed {
		go c.feed(cmd.Stdin, abort)
	}
	fail := func(err error) { abort(fmt.Errorf("writing the command's output: %w", err)) }
	if cmd.Stderr == nil {
		return c.receive(&guardedWriter{cmd.Stdout, fail}, nil, lingers)
	}
	return c.receive(&guardedWriter{cmd.Stdout, fail}, &guardedWriter{cmd.Stderr, fail}, lingers)
}

// kill ends the processes of the command that c runs.
func (p *Pool) kill(caller context.Context, c *conn, tag string) error {
	ctx, cancel := context.WithCancel(context.WithoutCancel(caller))
	defer cancel()
	defer context.AfterFunc(caller, func() { time.AfterFunc(killGrace, cancel) })()
	script := fmt.Sprintf("driver=%d job=%d tag=%s\n%s", c.driver, c.job, tag, killScript)
	known := "known=\n"
	for range killTries {
		said, err := p.aside(ctx, "", known+script)
		found, users, _ := strings.Cut(said, "\n")
		known = "known=" + Quote(found) + "\n"
		for _, user := range slices.Compact(slices.Sorted(strings.FieldsSeq(users))) {
			if err == nil {
				_, err = p.aside(ctx, user, known+script)
			}
		}
		if err != nil || users == "" {
			return err
		}
		// On a busy Podman another user's exec can succeed and yet leave its process.
		if left, err := p.aside(ctx, "", known+`for pid in $known; do read -rd '' <"/proc/$pid/cmdline" && echo "$pid"; done; exit 0`); err != nil || left == "" {
			return err
		}
	}
	return errors.New("another user's process outlived the signal")
}

// aside runs a script of our own in a bash of its own, and returns its stdout.
func (p *Pool) aside(ctx context.Context, user, script string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, newLimit)
	defer cancel()
	var stdout, stderr strings.Builder
	status, err := p.options.Start(ctx, user, Bare("exec 2>/dev/null\n"+script), nil, &stdout, &stderr)
	if err = cmp.Or(ctx.Err(), err); err == nil && status != 0 {
		err = fmt.Errorf("status %d: %s", status, strings.TrimSpace(stdout.String()+stderr.String()))
	}
	return stdout.String(), err
}
