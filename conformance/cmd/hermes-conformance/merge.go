package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/baseline"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/render"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/runner"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

func mergeCommand() *cobra.Command {
	var files render.Files
	var baselinePath string
	var verbose bool
	cmd := &cobra.Command{
		Use:   "merge REPORT...",
		Short: "Join the JSON reports of a run's shards, and give the verdict",
		Long: `Join the JSON reports of a run's shards, and exit with the verdict of the whole.

Every shard must be there, once. Given the report of a whole run, it renders
that again, in other formats or against another baseline.`,
		Example: `  hermes-conformance merge shard-*.json --baseline known.yaml --html report.html
  hermes-conformance merge report.json --junit junit.xml`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := files.Check(append(paths, baselinePath)...); err != nil {
				return err
			}
			r, err := mergeReports(paths, baselinePath)
			if err != nil {
				return err
			}
			for _, c := range r.Failing() {
				if verbose {
					render.Failure(cmd.OutOrStdout(), c)
					fmt.Fprintln(cmd.OutOrStdout())
				}
			}
			return conclude(cmd.OutOrStdout(), r, files)
		},
	}
	files.AddFlags(cmd.Flags())
	cmd.Flags().StringVar(&baselinePath, "baseline", "", "judge against the known failures in `FILE`, in place of any baseline that the runs had")
	cmd.Flags().BoolVarP(&verbose, "verbose", "v", false, "print every failure, and not just one for each cause")
	return cmd
}

func mergeReports(paths []string, baselinePath string) (*report.Report, error) {
	parts, err := readReports(paths)
	if err != nil {
		return nil, err
	}
	ids := append(runner.IDs(spec.Catalogue()), parts[0].Suite.Added...)
	merged, err := report.Merge(parts, ids)
	if err != nil || baselinePath == "" {
		return merged, err
	}
	known, err := baseline.Load(baselinePath)
	if err != nil {
		return nil, err
	}
	known.Apply(merged, ids)
	return merged, nil
}

func readReports(paths []string) (parts []report.Part, err error) {
	for _, path := range paths {
		r, err := report.Read(path)
		if err != nil {
			return nil, err
		}
		parts = append(parts, report.Part{Name: path, Report: r})
	}
	return parts, nil
}
