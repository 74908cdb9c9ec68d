package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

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
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := chooseTarget(cmd, args, &o); err != nil {
				return err
			}
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			d := doctor{out: cmd.OutOrStdout()}
			if err := d.examine(ctx, o); err != nil {
				return err
			}
			if d.faults > 0 {
				return exitStatus(report.StatusError)
			}
			return nil
		},
	}
	addTargetFlags(cmd.Flags(), &o, runner.Docker)
	return cmd
}

type doctor struct {
	out    io.Writer
	faults int
	seen   []string
}

func (d *doctor) examine(ctx context.Context, o runner.Options) error {
	if o.Hermes != "" {
		d.take(ctx, runner.Step{Name: "Python", Do: func(ctx context.Context) (string, error) { return checkPython(ctx, o) }})
	}
	err := d.takeAll(ctx, o)
	if err == nil && !slices.Contains(d.seen, "adapter") && o.Engine == runner.Docker {
		fmt.Fprintln(d.out, "Going on with the fake engine, which needs no Docker.")
		o.Engine = runner.Fake
		err = d.takeAll(ctx, o)
	}
	return err
}

// takeAll stops at the first step that fails, since the others would fail for the same cause.
func (d *doctor) takeAll(ctx context.Context, o runner.Options) error {
	r, err := runner.New(o)
	if err != nil {
		return err
	}
	fails := func(step runner.Step) bool { return !d.take(ctx, step) }
	if !slices.ContainsFunc(r.Steps(), fails) {
		_ = slices.ContainsFunc(r.AreaSteps(), fails)
	}
	return errors.Join(ctx.Err(), r.Close(ctx))
}

func (d *doctor) take(ctx context.Context, step runner.Step) bool {
	d.seen = append(d.seen, step.Name)
	verdict := "ok"
	found, err := step.Do(ctx)
	if err != nil {
		verdict, found = "FAIL", err.Error()
		d.faults++
	}
	fmt.Fprintf(d.out, "%-5s %-12s %s\n", verdict, step.Name, strings.ReplaceAll(found, "\n", "\n"+strings.Repeat(" ", 19)))
	return err == nil
}

func checkPython(ctx context.Context, o runner.Options) (string, error) {
	python, err := hermes.FindPython(ctx, o.Hermes, o.Python)
	if err != nil {
		return "", err
	}
	if len(python.Missing) > 0 {
		return "", fmt.Errorf("%s lacks packages that Hermes needs. Name another interpreter with --python, or run:\n%s -m pip install %s",
			python.Executable, shellQuote(python.Executable), strings.Join(python.Missing, " "))
	}
	return python.Executable + " " + python.Version + " has the packages that Hermes needs", nil
}
