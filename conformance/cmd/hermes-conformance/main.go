// Command hermes-conformance judges an implementation of Hermes Agent's Docker
// sandbox, terminal settings and dashboard gates, from outside.
package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/hermes-conformance/hermes-conformance/conformance"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/hermes"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/runner"
	"github.com/hermes-conformance/hermes-conformance/impl/adapter"
	"github.com/hermes-conformance/hermes-conformance/spec"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// version is set by the linker.
var version string

func suiteVersion() string { return runner.Version(version) }

// exitStatus is an error whose cause has been printed already.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	conformance.Main()
	err := rootCommand().Execute()
	if status, ok := err.(exitStatus); ok { //nolint:errorlint // One that is joined to another error gives no verdict.
		os.Exit(int(status))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "hermes-conformance:", err)
		os.Exit(report.StatusError)
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "hermes-conformance",
		Short: "Judge an implementation of Hermes Agent's sandbox, settings and dashboard gates",
		Long: `Judge an implementation of Hermes Agent's sandbox, settings and dashboard gates.

The exit status is 0 when the gate passes, 1 when it fails, and 2 when there is
no verdict to trust.`,
		Version:       suiteVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nSee %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(runCommand(), diffCommand(), bisectCommand(), listCommand(), explainCommand(), doctorCommand(),
		baselineCommand(), compareCommand(), mergeCommand(), printAdapterCommand(), versionCommand(), referenceCommand())
	return root
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the versions of the suite and of its formats",
		Args:  cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			fmt.Fprintf(cmd.OutOrStdout(), "hermes-conformance %s (checks revision %d, protocol %d, report format %d)\n",
				suiteVersion(), spec.Revision, protocol.Version, report.Format)
		},
	}
}

func printAdapterCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "print-adapter",
		Short: "Print the Python adapter behind --hermes, for a fork to edit",
		Example: `  hermes-conformance print-adapter > adapter.py
  hermes-conformance run -- python3 adapter.py ./checkout`,
		Args: cobra.NoArgs,
		Run:  func(cmd *cobra.Command, _ []string) { fmt.Fprint(cmd.OutOrStdout(), hermes.Adapter()) },
	}
}

// referenceCommandName makes this binary the adapter of the built-in reference.
const referenceCommandName = "reference-adapter"

func referenceCommand() *cobra.Command {
	return &cobra.Command{
		Use:    referenceCommandName,
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return adapter.Run(cmd.Context(), suiteVersion(), os.Stdin, os.Stdout, os.Stderr)
		},
	}
}
