package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/runner"
)

// addTargetFlags declares what run and doctor share: whom to judge, and where.
func addTargetFlags(flags *pflag.FlagSet, o *runner.Options, engine string) {
	flags.SortFlags = false
	flags.StringVar(&o.Hermes, "hermes", "", "judge the Python Hermes checkout in `DIR`, through the bundled adapter")
	flags.StringVar(&o.Python, "python", "", "the interpreter `EXE` for --hermes (default: the checkout's .venv or venv, else python3)")
	flags.StringVar(&o.Edition, "edition", "", "judge by the promises of the Hermes `RELEASE`, such as 0.18.1, 0.18 or latest (default: the adapter's)")
	flags.StringVar(&o.Engine, "engine", engine, "`fake` or docker")
	flags.StringVar(&o.Image, "image", "", "the test image `NAME` (default: made from this host's tools on Linux, else pulled)")
	flags.StringVar(&o.WorkDir, "work-dir", "", "make the checks' folders in `DIR` (default: the temporary folder)")
	flags.StringArrayVar(&o.Env, "env", nil, "give the adapter the variable `NAME[=VALUE]`; repeatable")
	flags.Float64Var(&o.TimeoutScale, "timeout-scale", 1, "multiply the suite's own waits, but no contract's bound, by `X`")
}

// withTarget completes the options and does the work. A signal ends its context,
// so that it cleans up first. A second Ctrl-C ends the process. A closed stdout,
// as with "| head", does not.
func withTarget(o *runner.Options, work func(context.Context, io.Writer) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := chooseTarget(cmd, args, o); err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		context.AfterFunc(ctx, stop)
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
		return work(ctx, cmd.OutOrStdout())
	}
}

// chooseTarget completes the options from the arguments after "--".
func chooseTarget(cmd *cobra.Command, args []string, o *runner.Options) error {
	dash := cmd.ArgsLenAtDash()
	switch {
	case len(args) > 0 && dash != 0:
		return fmt.Errorf("unexpected argument %q: the adapter's command goes after --", args[0])
	case dash == 0 && len(args) == 0:
		return errors.New("there is no adapter command after --")
	case cmd.Flags().Changed("hermes") && o.Hermes == "":
		return errors.New("--hermes needs the folder of a checkout")
	case cmd.Flags().Changed("edition") && o.Edition == "":
		return errors.New("--edition needs a Hermes release, or latest")
	case cmd.Flags().Changed("revision") && o.Revision == 0:
		return errors.New("--revision must be at least 1")
	case o.TimeoutScale == 0:
		return errors.New("--timeout-scale must be above 0")
	}
	o.Command, o.Version, o.Log, o.Rerun = args, suiteVersion(), cmd.ErrOrStderr(), rerunCommand(cmd, args, *o)
	if len(args) > 0 || o.Hermes != "" {
		return nil
	}
	self, err := os.Executable()
	o.Command, o.Edition = []string{self, referenceCommandName}, cmp.Or(o.Edition, runner.Latest)
	return err
}

// rerunCommand returns the command line for one check of the same target. It
// has no value of --env that may be a secret.
func rerunCommand(cmd *cobra.Command, args []string, o runner.Options) func(id string) string {
	var rest []string
	for _, name := range []string{"edition", "engine", "hermes", "python", "image", "work-dir", "timeout-scale", "repo", "build", "base", "head"} {
		if flag := cmd.Flags().Lookup(name); flag != nil && flag.Changed {
			rest = append(rest, "--"+name, flag.Value.String())
		}
	}
	for _, entry := range o.Env {
		if name, value, _ := strings.Cut(entry, "="); runner.MayBeSecret(value) {
			entry = name
		}
		rest = append(rest, "--env", entry)
	}
	if len(args) > 0 {
		rest = append(append(rest, "--"), args...)
	}
	verb := " run "
	if cmd.Flags().Changed("base") {
		verb = " diff "
	}
	return func(id string) string {
		return programName() + verb + shellescape.QuoteCommand(append([]string{"--only", id}, rest...))
	}
}

// programName is how the user started this program, unless "go run" built it.
func programName() string {
	if strings.Contains(os.Args[0], "go-build") {
		return "go run ./conformance/cmd/hermes-conformance"
	}
	return shellescape.Quote(os.Args[0])
}
