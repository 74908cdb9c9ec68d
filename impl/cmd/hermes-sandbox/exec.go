package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hermes-conformance/hermes-conformance/impl/internal/shell"
	"github.com/hermes-conformance/hermes-conformance/impl/sandbox"
)

func execCommand() *cobra.Command {
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "exec [flags] -- PROGRAM [ARG...]",
		Short: "Run a program in the sandbox",
		Long: `Run a program in the sandbox, with this command's stdin, stdout and stderr.

The exit status is the program's own, or 124 after a timeout, or 125 if the
sandbox failed. Ctrl-C goes to the program. A second Ctrl-C kills it.`,
		Example: `  hermes-sandbox exec -- make test
  hermes-sandbox exec -- cd /workspace
  tar c src | hermes-sandbox exec -- bash -c 'tar x && ls src'`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name a program, as in: hermes-sandbox exec -- ls -l")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if timeout < 0 {
				return errors.New("--timeout cannot be negative: 0 means no limit")
			}
			if timeout == 0 && cmd.Flags().Changed("timeout") {
				timeout = -1
			}
			return inSandbox(cmd, func(s session) (int, error) { return runProgram(cmd, s, args, timeout) })
		},
	}
	cmd.Flags().DurationVar(&timeout, "timeout", 0, "kill the program after this long, such as 90s; 0 means never (default: terminal.timeout)")
	cmd.Flags().SetInterspersed(false)
	return cmd
}

func runProgram(cmd *cobra.Command, s session, argv []string, timeout time.Duration) (int, error) {
	passed := make(chan os.Signal, 1)
	ctx, stop := untilSignal(cmd.Context(), s.signals, passed)
	defer stop() //nolint:errcheck // Exec returns the interruption as its cause.
	result, err := s.Exec(ctx, sandbox.Command{
		Script: script(argv), Timeout: timeout, Signals: passed,
		Stdin: cmd.InOrStdin(), Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr(),
	})
	if result.TimedOut {
		fmt.Fprintln(cmd.ErrOrStderr(), "hermes-sandbox: the program timed out and was killed: raise --timeout or terminal.timeout")
	}
	return result.Status, err
}

// script quotes every argument. The trap leaves it to the program what a signal
// does, and not to the bash that waits for it.
func script(argv []string) string {
	words := make([]string, len(argv))
	for i, arg := range argv {
		words[i] = shell.Quote(arg)
	}
	return "trap : INT TERM HUP QUIT; " + strings.Join(words, " ")
}
