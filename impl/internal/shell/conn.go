package shell

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
)

// maxExports bounds the saved variables, which come from inside the sandbox.
const maxExports = 8 << 20

// conn is one kept shell. It runs one command at a time.
type conn struct {
	stdin          *os.File
	stdout, stderr *stream
	cancel         context.CancelFunc

	// ended is closed once status and err say how the client ended.
	ended  chan struct{}
	status int
	err    error

	// token marks this shell's frames.
	token string
	// driver is the shell's process, and job the bash of its latest command.
	driver, job int
}

// ending is what a shell reports when a command is over.
type ending struct {
	status int
	// left says that the command left processes behind, which may go on writing.
	left bool
	// dir is empty if the command ended its own shell, and so saved nothing.
	dir, exports string
}

// dial starts a shell and does not wait for it.
func dial(start Starter) (*conn, error) {
	inR, inW, inErr := os.Pipe()
	outR, outW, outErr := os.Pipe()
	errR, errW, errErr := os.Pipe()
	if err := errors.Join(inErr, outErr, errErr); err != nil {
		closeAll(inR, inW, outR, outW, errR, errW)
		return nil, fmt.Errorf("making pipes for a shell: %w", err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	c := &conn{stdin: inW, stdout: newStream(outR), stderr: newStream(errR), cancel: cancel,
		ended: make(chan struct{}), token: rand.Text()}

	// The loop goes in through stdin, to stay out of the container's process list.
	driver := "__hs_token=" + c.token + "\n" + driverScript
	_, _ = io.WriteString(inW, driver) // It fits in the pipe, and ready notices a failure.
	argv := Bare(fmt.Sprintf(`TMOUT= read -rN %d __hs_loop && eval "$__hs_loop"`, len(driver)))
	go func() {
		defer close(c.ended)
		defer closeAll(inR, outW, errW)
		c.status, c.err = start(ctx, "", argv, inR, outW, errW)
	}()
	return c, nil
}

func closeAll(files ...io.Closer) {
	for _, f := range files {
		_ = f.Close()
	}
}

// close ends the client. The shell ends by itself when its stdin does.
func (c *conn) close() {
	c.cancel()
	closeAll(c.stdin, c.stdout, c.stderr)
	<-c.ended
}

// ready has the shell prove that it is alive before it is given a command, so
// that a failure here is safe to retry. It calls silent if the answer is slow.
// A shell that fails is closed.
func (c *conn) ready(ctx context.Context, mode string, limit time.Duration, silent func(context.Context)) error {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("no answer within %s", limit))
	defer cancel()
	keep := context.AfterFunc(ctx, c.close)
	nudge := time.AfterFunc(silence, func() { silent(ctx) })
	defer nudge.Stop()

	var said excerpt
	answered := c.ping(mode, &said)
	if !keep() {
		c.close()
		return &StartError{Err: context.Cause(ctx)}
	}
	if !answered {
		c.close()
		return &StartError{Output: strings.TrimSpace(string(said)), Err: c.err}
	}
	return nil
}

// ping writes to said whatever comes before the answer, or in place of it.
func (c *conn) ping(mode string, said io.Writer) bool {
	_, _ = fmt.Fprintln(c.stdin, c.token, mode) // A shell that has gone shows on its output.
	answer, _ := c.stdout.next(c.token, said)
	if isNew := c.driver == 0; isNew {
		_, _ = c.stderr.next(c.token, said)
	}
	_, err := fmt.Sscanf(answer, "ready %d %d", &c.driver, &c.job)
	return err == nil
}

// feed streams a command's input. Input that fails is not ended, because the
// command would take what it has for the whole.
func (c *conn) feed(input io.Reader, fail func(error)) {
	buffer := make([]byte, 32<<10)
	for {
		n, readErr := input.Read(buffer)
		if _, err := c.stdin.Write(buffer[:n]); err != nil || errors.Is(readErr, io.EOF) {
			_ = c.stdin.Close()
			return
		}
		if readErr != nil {
			fail(fmt.Errorf("reading the command's input: %w", readErr))
			return
		}
	}
}

// receive passes a command's output on until that ends, which can be after the
// command has: it calls lingers then. A nil stderr is for a merged command.
func (c *conn) receive(stdout, stderr io.Writer, lingers func()) (ending, error) {
	var others sync.WaitGroup
	defer others.Wait()
	if stderr != nil {
		others.Go(func() { _, _ = c.stderr.next(c.token, stderr) })
	}

	var frames strings.Builder
	unescape := strings.NewReplacer("@n", "\n", "@a", "@")
	for {
		payload, err := c.stdout.next(c.token, stdout)
		if err == nil && frames.Len() > maxExports {
			err = fmt.Errorf("the exported variables exceed %d MiB", maxExports>>20)
		}
		if errors.Is(err, io.EOF) {
			return c.lost()
		}
		if err != nil {
			c.close()
			return ending{}, err
		}
		frames.WriteString(unescape.Replace(payload))
		if report, whole := strings.CutSuffix(strings.Trim(frames.String(), " "), c.token); whole {
			end, err := parseReport(report)
			if end.left {
				lingers()
				_, _ = c.stdout.next(c.token, stdout)
			}
			return end, err
		}
	}
}

func parseReport(report string) (end ending, err error) {
	last := max(0, strings.LastIndexByte(report, '\n'))
	// No folder's name has two slashes.
	if dir, rest, ok := strings.Cut(report[:last], "\n//"); ok && strings.HasSuffix(rest, "#end") {
		end.dir, end.exports = dir, strings.TrimSuffix(rest, "#end")
	}
	_, err = fmt.Sscan(report[last:], &end.status, &end.left)
	return end, err
}

// lost explains a shell that ended under its command. If it was killed, alone
// or with its container, the command has the status of a killed process.
func (c *conn) lost() (ending, error) {
	<-c.ended
	if c.err == nil && c.status > 128 {
		return ending{status: c.status, left: true}, nil
	}
	return ending{}, ErrLost
}
