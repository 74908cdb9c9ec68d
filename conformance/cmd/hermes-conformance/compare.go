package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/render"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/runner"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

func compareCommand() *cobra.Command {
	var exitCode, verbose bool
	var files render.Files
	cmd := &cobra.Command{
		Use:   "compare REPORT REPORT...",
		Short: "Show how JSON reports differ, or write a matrix of them",
		Long: `Show the checks whose outcomes differ between JSON reports, a column for each.
--html and --markdown write the reports side by side, by area and then by check.

Outcomes are compared as they were before any baseline. A "-" means that the
report does not have the check.`,
		Example: `  hermes-conformance compare upstream.json fork.json
  hermes-conformance compare releases/*.json --html matrix.html`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 1 && (exitCode || files == render.Files{}) {
				return errors.New("a difference takes two reports or more; merge shows one")
			}
			if err := files.Check(paths...); err != nil {
				return err
			}
			parts, err := readReports(paths)
			if err != nil {
				return err
			}
			differs := render.Comparison(cmd.OutOrStdout(), parts, verbose) > 0
			if err := files.WriteMatrix(matrixOf(parts)); err != nil || !differs || !exitCode {
				return err
			}
			return exitStatus(report.StatusFail)
		},
	}
	cmd.Flags().BoolVar(&exitCode, "exit-code", false, "exit 1 if any outcome differs")
	cmd.Flags().BoolVarP(&verbose, "verbose", "v", false, "also list each check that a report did not run")
	cmd.Flags().StringVar(&files.HTML, "html", "", "write the matrix to `FILE`, as a self-contained page")
	cmd.Flags().StringVar(&files.Markdown, "markdown", "", "write the matrix to `FILE`, with the contracts and checks that fail somewhere")
	return cmd
}

// matrixOf takes a check or an edition that this release does not know for one that is owed.
func matrixOf(parts []report.Part) *report.Matrix {
	catalogue := spec.Catalogue()
	return report.NewMatrix(parts, runner.IDs(catalogue), func(r *report.Report, lacked report.Check) bool {
		i := slices.IndexFunc(catalogue, func(c spec.Check) bool { return c.ID == lacked.ID || c.OpenWorld() && c.ID == lacked.Contract })
		if i < 0 {
			return true
		}
		inEdition := !slices.Contains(spec.Editions(), r.JudgedEdition()) || catalogue[i].In(r.JudgedEdition())
		return inEdition && !runner.HasEveryCase(r, catalogue[i])
	})
}
