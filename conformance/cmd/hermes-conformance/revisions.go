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
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/revisions"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/runner"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

func diffCommand() *cobra.Command {
	var o revisions.Options
	var sides revisions.Sides
	var files render.Files
	var verbose bool
	cmd := &cobra.Command{
		Use:   "diff --base REV (--hermes DIR | --repo DIR) [flags] [-- COMMAND...]",
		Short: "Find what a change broke, or what an upgrade changes, with no baseline",
		Long: `Judge the head, and run on the base the checks that did not pass. A check has
regressed if it passes on the base and not on the head, twice.

The exit status is 1 for a regression, 2 for no verdict, and else 0.`,
		Example: `  hermes-conformance diff --hermes . --base origin/main
  hermes-conformance diff --hermes . --base OLD --head NEW --all --html upgrade.html
  hermes-conformance diff --repo . --build make --base origin/main -- ./bin/adapter`,
	}
	cmd.RunE = withRevisions(&o, &verbose, []string{"base"}, func(ctx context.Context, out io.Writer) error {
		if err := files.Check(o.Run.Inputs()...); err != nil {
			return err
		}
		d, err := revisions.Diff(ctx, o, sides)
		if d == nil {
			return err
		}
		if os.Getenv("GITHUB_ACTIONS") == "true" {
			render.Annotations(out, d.Gate())
		}
		render.Diff(out, d, verbose)
		if err = errors.Join(err, files.WriteDiff(d)); err == nil && d.ExitStatus() != report.StatusPass {
			return exitStatus(d.ExitStatus())
		}
		return err
	})
	flags := cmd.Flags()
	flags.StringVar(&sides.Base, "base", "", "compare with the commit `REV`; REV... is its merge base with the head")
	flags.StringVar(&sides.Head, "head", "", "judge the commit `REV` (default: the work tree)")
	flags.BoolVar(&sides.All, "all", false, "run every check on both, and list all that an upgrade changes")
	addRepoFlags(cmd, &o)
	addRunFlags(cmd, &o.Run, &files, &verbose)
	flags.Lookup("shard").Usage = "run part `I/N` of the checks, for a verdict on that part"
	flags.Lookup("baseline").Usage = "accept the failures in `FILE`, even if they are regressions"
	flags.Lookup("fail-fast").Usage = "stop after the first area that has a regression"
	return cmd
}

func bisectCommand() *cobra.Command {
	var o revisions.Options
	var good, bad string
	cmd := &cobra.Command{
		Use:   "bisect --good REV --only GLOB (--hermes DIR | --repo DIR) [flags] [-- COMMAND...]",
		Short: "Find the commit at which a check began to fail",
		Long: `Find the first commit that fails a check which the good commit passes and the
bad one fails. Every commit is judged by the good one's edition, and one that
cannot be judged is stepped over.

The exit status is 0 when the last line begins with that commit's hash, and else 2.`,
		Example: "  hermes-conformance bisect --hermes . --good HEAD~500 --only reaper.spares-young",
	}
	cmd.RunE = withRevisions(&o, new(false), []string{"good", "only"}, func(ctx context.Context, out io.Writer) error {
		o.Run.Rerun = nil // No one command reruns a check on a commit.
		return revisions.Bisect(ctx, out, o, good, bad)
	})
	flags := cmd.Flags()
	flags.StringVar(&good, "good", "", "the commit `REV`, on which the check passes")
	flags.StringVar(&bad, "bad", "HEAD", "the later commit `REV`, on which it fails")
	addRepoFlags(cmd, &o)
	addTargetFlags(flags, &o.Run, runner.Fake)
	addSelectionFlags(cmd, &o.Run)
	flags.IntVar(&o.Run.Jobs, "jobs", 0, "run `N` checks at once (default: as for run)")
	return cmd
}

func addRepoFlags(cmd *cobra.Command, o *revisions.Options) {
	cmd.Flags().StringVar(&o.Repo, "repo", "", "judge revisions of the git work tree `DIR`, through the adapter after --")
	cmd.Flags().StringVar(&o.Build, "build", "", "run the shell's `COMMAND` in a copy of each revision first")
}

// withRevisions is withTarget for a target that is in a repository.
func withRevisions(o *revisions.Options, verbose *bool, required []string, work func(context.Context, io.Writer) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		for _, name := range []string{"base", "head", "good", "bad"} {
			// As from a variable that is not set.
			if flag := cmd.Flags().Lookup(name); flag != nil && flag.Changed && flag.Value.String() == "" {
				return fmt.Errorf("--%s needs a revision", name)
			}
		}
		for _, name := range required {
			if !cmd.Flags().Changed(name) {
				return fmt.Errorf("%s needs --%s\nSee %s --help", cmd.Name(), name, cmd.CommandPath())
			}
		}
		if (o.Run.Hermes == "") == (o.Repo == "") || (o.Repo == "") != (len(args) == 0) {
			return errors.New("give either --hermes DIR, or --repo DIR and the adapter's command after --")
		}
		return withTarget(&o.Run, func(ctx context.Context, out io.Writer) error {
			o.Watch = func(title string, header report.Report, checks []spec.Check) (func(report.Check), func()) {
				fmt.Fprintf(out, "Judging %s, on %d of the checks.\n", title, len(checks))
				p := newProgress(out, &runner.Run{Header: header, Checks: checks}, *verbose)
				return p.tell, p.clear
			}
			return work(ctx, out)
		})(cmd, args)
	}
}
