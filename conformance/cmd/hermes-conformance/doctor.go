package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/hermes"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/runner"
)

func doctorCommand() *cobra.Command {
	var o runner.Options
	cmd := &cobra.Command{
		Use:   "doctor [flags] [-- COMMAND...]",
		Short: "Check that a run can work here, and say how to fix what cannot",
		Example: `  hermes-conformance doctor --hermes ./checkout
  hermes-conformance doctor --engine fake -- ./my-adapter`,
		RunE: withTarget(&o, func(ctx context.Context, out io.Writer) error { return examine(ctx, out, o) }),
	}
	addTargetFlags(cmd.Flags(), &o, runner.Docker)
	return cmd
}

// examine takes the steps of a run until one fails, since the later ones would
// fail for the same cause.
func examine(ctx context.Context, out io.Writer, o runner.Options) (verdict error) {
	fails := func(step runner.Step) bool {
		word := "ok"
		found, err := step.Do(ctx)
		if err != nil {
			word, found, verdict = "FAIL", err.Error(), exitStatus(report.StatusError)
		}
		fmt.Fprintf(out, "%-5s %-12s %s\n", word, step.Name, strings.ReplaceAll(found, "\n", "\n"+strings.Repeat(" ", 19)))
		return err != nil
	}
	if o.Hermes != "" {
		fails(runner.Step{Name: "Python", Do: func(ctx context.Context) (string, error) { return checkPython(ctx, o) }})
	}
	for {
		r, err := runner.New(o)
		if err != nil {
			return err
		}
		steps := r.Steps()
		failed := slices.IndexFunc(steps, fails)
		if failed < 0 {
			_ = slices.IndexFunc(r.AreaSteps(), fails)
		}
		if err := errors.Join(ctx.Err(), r.Close(ctx)); err != nil || o.Engine == runner.Fake || failed < 0 || failed == len(steps)-1 {
			return cmp.Or(err, verdict)
		}
		fmt.Fprintln(out, "Going on with the fake engine, which needs no Docker.")
		o.Engine = runner.Fake
	}
}

func checkPython(ctx context.Context, o runner.Options) (string, error) {
	python, err := hermes.FindPython(ctx, o.Hermes, o.Python)
	if err != nil {
		return "", err
	}
	if len(python.Missing) > 0 {
		return "", fmt.Errorf("%s lacks packages that Hermes needs. Name another interpreter with --python, or run:\n%s -m pip install %s",
			python.Executable, shellescape.Quote(python.Executable), strings.Join(python.Missing, " "))
	}
	return python.Executable + " " + python.Version + " has the packages that Hermes needs", nil
}
