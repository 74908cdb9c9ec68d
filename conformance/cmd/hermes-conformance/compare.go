package main

import (
	"github.com/spf13/cobra"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/render"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

func compareCommand() *cobra.Command {
	var exitCode, verbose bool
	cmd := &cobra.Command{
		Use:   "compare REPORT REPORT...",
		Short: "Show the checks whose outcomes differ between JSON reports",
		Long: `Show the checks whose outcomes differ between JSON reports, a column for each.

Outcomes are compared as they were before any baseline. A "-" means that the
report does not have the check.`,
		Example: "  hermes-conformance compare upstream.json fork.json",
		Args:    cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, paths []string) error {
			parts, err := readReports(paths)
			if err == nil && render.Comparison(cmd.OutOrStdout(), parts, verbose) > 0 && exitCode {
				return exitStatus(report.StatusFail)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&exitCode, "exit-code", false, "exit 1 if any outcome differs")
	cmd.Flags().BoolVarP(&verbose, "verbose", "v", false, "also list each check that a report did not run")
	return cmd
}
