package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

func shellCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "shell",
		Short: "Open an interactive bash in the sandbox",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			terminal, _ := cmd.InOrStdin().(*os.File) // A nil file has no state either.
			mode, err := term.GetState(int(terminal.Fd()))
			if err != nil {
				return errors.New("shell needs a terminal: for a script on stdin, use hermes-sandbox exec -- bash")
			}
			// The CLI makes the terminal raw, and cannot undo that if it is killed.
			defer term.Restore(int(terminal.Fd()), mode) //nolint:errcheck // The terminal may have gone.
			return inSandbox(cmd, func(s session) (int, error) {
				ctx, stop := untilSignal(cmd.Context(), s.signals, nil)
				status, err := s.Shell(ctx, terminal, cmd.OutOrStdout(), cmd.ErrOrStderr())
				return status, errors.Join(err, stop())
			})
		},
	}
}
