package main

import (
	"github.com/spf13/cobra"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/render"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

func compareCommand() *cobra.Command {
	var exitCode bool
	cmd := &cobra.Command{
		Use:   "compare REPORT REPORT...",
		Short: "Show the checks whose outcomes differ between JSON reports",
		Long: `Show the checks whose outcomes differ between JSON reports, a column for each.

Outcomes are compared as they were before any baseline. A "-" means that the
report does not have the check.`,
		Example: "  hermes-conformance compare upstream.json fork.json",
		Args:    cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, paths []string) (err error) {
			reports := make([]*report.Report, len(paths))
			for i, path := range paths {
				if reports[i], err = report.Read(path); err != nil {
					return err
				}
			}
			if render.Comparison(cmd.OutOrStdout(), paths, reports) > 0 && exitCode {
				return exitStatus(report.StatusFail)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&exitCode, "exit-code", false, "exit 1 if any outcome differs")
	return cmd
}
