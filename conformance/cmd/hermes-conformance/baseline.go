package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/baseline"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/render"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/runner"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/userfile"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

func baselineCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "baseline REPORT --output FILE",
		Short: "Write or update a file of known failures from a JSON report",
		Long: `Write or update a file of known failures from a JSON report.

An update adds the report's failures with their stages and causes, and removes
the entries that pass now or match no check. It keeps reasons, comments, and
entries whose check did not run, and says which promises are left unjudged.`,
		Example: `  hermes-conformance run --json report.json -- ./my-adapter
  hermes-conformance baseline report.json --output known.yaml
  hermes-conformance run --baseline known.yaml -- ./my-adapter`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if output == "" {
				return errors.New("name the baseline with --output FILE")
			}
			return updateBaseline(cmd.OutOrStdout(), args[0], output)
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "the baseline `FILE` to write or update")
	return cmd
}

func updateBaseline(w io.Writer, reportPath, path string) error {
	r, err := report.Read(reportPath)
	if err != nil {
		return err
	}
	file := baseline.New(path)
	if info, err := os.Stat(path); err == nil {
		if !info.Mode().IsRegular() || userfile.Overwrites(path, reportPath) {
			return fmt.Errorf("--output %s must be a regular file, and not the report itself", path)
		}
		if file, err = baseline.Load(path); err != nil {
			return err
		}
	}
	if err := file.Update(r, append(runner.IDs(spec.Catalogue()), r.Suite.Added...), w); err != nil {
		return err
	}
	render.Unreached(w, r)
	if n := r.AwaitingDocker(); n > 0 {
		fmt.Fprintf(w, "Checks that need Docker did not run (%d). To cover them, update the file from a run with --engine docker.\n", n)
	}
	return nil
}
