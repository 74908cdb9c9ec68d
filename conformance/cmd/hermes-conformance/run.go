package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/render"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/runner"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

func addSelectionFlags(cmd *cobra.Command, o *runner.Options) {
	flags := cmd.Flags()
	flags.StringVar(&o.Level, "level", string(spec.Hardened), "`core` or hardened, which includes core")
	flags.StringArrayVar(&o.Only, "only", nil, "only the checks, contracts or areas that match `GLOB`; repeatable")
	flags.StringArrayVar(&o.Skip, "skip", nil, "leave out those that match `GLOB`; repeatable")
	flags.IntVar(&o.Revision, "revision", 0, "leave out the checks that the suite added after its revision `N`")
}

func runCommand() *cobra.Command {
	var o runner.Options
	var files render.Files
	var verbose bool
	cmd := &cobra.Command{
		Use:   "run [flags] [-- COMMAND...]",
		Short: "Judge the built-in reference, an adapter, or a Hermes checkout",
		Example: `  hermes-conformance run
  hermes-conformance run --only 'reaper.*' -- ./my-adapter
  hermes-conformance run --engine docker --hermes ./checkout --baseline known.yaml`,
		RunE: withTarget(&o, func(ctx context.Context, out io.Writer) error { return run(ctx, out, o, files, verbose) }),
	}
	addRunFlags(cmd, &o, &files, &verbose)
	return cmd
}

func addRunFlags(cmd *cobra.Command, o *runner.Options, files *render.Files, verbose *bool) {
	flags := cmd.Flags()
	addTargetFlags(flags, o, runner.Fake)
	addSelectionFlags(cmd, o)
	flags.StringArrayVar(&o.Require, "require", nil, "fail if the adapter does not declare `AREA`, or gets a check of it skipped; repeatable")
	flags.StringArrayVar(&o.RequireFeature, "require-feature", nil, "fail if the adapter does not declare the optional feature `NAME`; repeatable")
	flags.IntVar(&o.Jobs, "jobs", 0, "run `N` checks at once (default: 4 per core, at most 32)")
	flags.Func("shard", "run part `I/N` of the checks; merge joins the reports", func(text string) (err error) {
		o.Shard, err = runner.ParseShard(text)
		return err
	})
	flags.Int64Var(&o.Seed, "seed", 0, "shuffle the checks with the seed `N` (default: random)")
	flags.BoolVar(&o.NoSharing, "no-sharing", false, "start every agent anew: none serves several checks, and none is forked")
	flags.BoolVar(&o.Keep, "keep", false, "keep the home, journal and logs of each failed check")
	flags.StringVar(&o.Baseline, "baseline", "", "let the known failures in `FILE` pass the gate")
	flags.BoolVar(&o.FailFast, "fail-fast", false, "stop at the first check that fails the gate")
	flags.BoolVarP(verbose, "verbose", "v", false, "print every failure as it comes, and not just one for each cause")
	files.AddFlags(flags)
}

func run(ctx context.Context, out io.Writer, o runner.Options, files render.Files, verbose bool) (err error) {
	r, err := runner.New(o)
	if err == nil {
		err = files.Check(o.Inputs()...)
	}
	if err != nil {
		return err
	}
	defer func() {
		if leftovers := r.Close(ctx); leftovers != nil {
			err = errors.Join(err, leftovers)
		}
	}()
	if err := r.Prepare(ctx); err != nil {
		return err
	}
	fmt.Fprintf(out, "Running %d checks of the edition %s with the seed %d.\n", len(r.Checks), r.Header.Edition, r.Header.Seed)
	p := newProgress(out, r, verbose)
	result, err := r.All(ctx, p.tell)
	p.clear()
	if err != nil {
		return err
	}
	return conclude(out, result, files)
}

// conclude ends a run or a merge with the causes, the summary, the files and the status.
func conclude(out io.Writer, r *report.Report, files render.Files) error {
	render.Causes(out, r)
	if os.Getenv("GITHUB_ACTIONS") == "true" {
		render.Annotations(out, r)
	}
	render.Summary(out, r)
	if err := files.Write(r); err != nil {
		return err
	}
	if status := r.ExitStatus(); status != report.StatusPass {
		return exitStatus(status)
	}
	return nil
}
