package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/api/types/container"
	"github.com/spf13/pflag"
	"golang.org/x/term"
)

type execRequest struct {
	container.ExecCreateRequest
	Detach bool
}

func (s *session) exec(flags *pflag.FlagSet) action {
	var x execRequest
	flags.SetInterspersed(false)
	flags.BoolVarP(&x.AttachStdin, "interactive", "i", false, "")
	flags.BoolVarP(&x.Tty, "tty", "t", false, "")
	flags.BoolVarP(&x.Detach, "detach", "d", false, "")
	flags.BoolVar(&x.Privileged, "privileged", false, "")
	flags.StringVarP(&x.User, "user", "u", "", "")
	flags.StringVarP(&x.WorkingDir, "workdir", "w", "", "")
	environment := s.envFlags(flags)
	return func(ctx context.Context, operands []string) (err error) {
		if x.Env, err = environment(); err != nil {
			return err
		}
		x.Cmd = operands[1:]
		x.AttachStdin, x.AttachStdout, x.AttachStderr = x.AttachStdin && !x.Detach, !x.Detach, !x.Detach
		// The real command inspects first, so a failing inspect fails an exec.
		if err := s.do(ctx, get(containerPath(operands[0], "/json"), nil), nil); err != nil {
			return err
		}
		if err := s.checkTerminal(x.AttachStdin, x.Tty); err != nil {
			return err
		}
		return s.runExec(ctx, operands[0], x)
	}
}

func (s *session) runExec(ctx context.Context, ref string, x execRequest) error {
	var made struct{ ID string }
	if err := s.do(ctx, post(containerPath(ref, "/exec"), nil, x), &made); err != nil {
		return err
	}
	start := post("/exec/"+made.ID+"/start", nil, struct{ Detach, Tty bool }{x.Detach, x.Tty})
	if x.Detach {
		if err := s.do(ctx, start, nil); err != nil || !s.Podman {
			return err
		}
		return s.print(made.ID)
	}
	stream, err := s.upgrade(ctx, start)
	if err != nil {
		return err
	}
	defer stream.Close()
	if err := s.relay(ctx, stream, x.AttachStdin, x.Tty); err != nil {
		return err
	}
	var result struct{ ExitCode int }
	if err := s.do(ctx, get("/exec/"+made.ID+"/json", nil), &result); err != nil {
		return err
	}
	return exit(result.ExitCode, nil)
}

func (s *session) checkTerminal(stdin, tty bool) error {
	if !stdin || !tty {
		return nil
	}
	if f, ok := s.Stdin.(*os.File); s.Podman || (ok && term.IsTerminal(int(f.Fd()))) {
		return s.unmodelled(s.name + " --interactive --tty")
	}
	return errors.New("the input device is not a TTY")
}

// upgrade makes a call that turns its connection into a two-way stream.
func (s *session) upgrade(ctx context.Context, c call) (io.ReadWriteCloser, error) {
	c.upgrade = true
	resp, err := s.open(ctx, c)
	if err != nil {
		return nil, err
	}
	stream, ok := resp.Body.(io.ReadWriteCloser)
	if !ok {
		_ = resp.Body.Close()
		return nil, fmt.Errorf("unable to upgrade to tcp, received %d", resp.StatusCode)
	}
	return stream, nil
}

// relay copies stdin in and output out, until the output ends.
func (s *session) relay(ctx context.Context, stream io.ReadWriteCloser, stdin, tty bool) error {
	defer context.AfterFunc(ctx, func() { _ = stream.Close() })()
	go func() {
		if stdin && s.Stdin != nil {
			// A command need not read its input, so a failed write is no error.
			_, _ = io.Copy(stream, s.Stdin)
		}
		if half, ok := stream.(interface{ CloseWrite() error }); ok {
			_ = half.CloseWrite()
		}
	}()
	if tty {
		_, err := io.Copy(s.Stdout, stream)
		return err
	}
	// The daemon resets the connection when a command ends with input unread.
	if _, err := stdcopy.StdCopy(s.Stdout, s.Stderr, stream); !errors.Is(err, syscall.ECONNRESET) {
		return err
	}
	return nil
}
