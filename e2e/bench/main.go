// Bench times the reference sandbox on the real daemon, beside plain docker and,
// if asked, beside Hermes or any adapter. With Hermes it also times the suite.
// docs/performance.md has the method.
//
//	bench [flags] [--hermes DIR [--python EXE] | -- ADAPTER...]
//
// It exits with 1 if it could not measure or a result was wrong, and with 2 for
// bad usage. A missed goal is reported and is no error.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"
)

type options struct {
	sandbox, conformance string
	hermes, python       string
	adapter              []string

	rows                                 []string
	rounds, orphans, parallel, megabytes int
}

func rowNames() []string {
	return []string{"command", "warm", "cold", "sweep", "stream", "scale", "suite"}
}

func main() {
	o, err := parse(os.Args[1:])
	if errors.Is(err, pflag.ErrHelp) {
		return
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
	// SIGPIPE must not skip the cleanup, nor end the run: a write to an agent that has died raises it too.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	err = run(ctx, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func parse(args []string) (o options, err error) {
	flags := pflag.NewFlagSet("bench", pflag.ContinueOnError)
	flags.StringVar(&o.sandbox, "sandbox", "bin/hermes-sandbox", "the reference's command")
	flags.StringVar(&o.conformance, "conformance", "bin/hermes-conformance", "the suite's command")
	flags.StringVar(&o.hermes, "hermes", "", "a Hermes checkout to measure too")
	flags.StringVar(&o.python, "python", "python3", "the interpreter for --hermes")
	flags.StringSliceVar(&o.rows, "rows", rowNames(), "what to measure")
	flags.IntVar(&o.rounds, "rounds", 9, fmt.Sprintf("rounds of each row; those of a sweep stop at %d", sweepRounds))
	flags.IntVar(&o.orphans, "orphans", 50, "orphans in a sweep; the scale row also plants ten times as many")
	flags.IntVar(&o.parallel, "parallel", 8, "parallel commands; the scale row also runs ten times as many")
	flags.IntVar(&o.megabytes, "megabytes", 200, "output of the stream row")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	o.adapter = flags.Args()
	for _, row := range o.rows {
		if !slices.Contains(rowNames(), row) {
			return o, fmt.Errorf("unknown row %q: choose from %s", row, strings.Join(rowNames(), ", "))
		}
	}
	switch {
	case len(o.adapter) > 0 && flags.ArgsLenAtDash() != 0:
		return o, fmt.Errorf("unexpected argument %q: an adapter goes after --", o.adapter[0])
	case len(o.adapter) > 0 && o.hermes != "":
		return o, errors.New("give --hermes or an adapter, not both")
	case flags.Changed("python") && o.hermes == "":
		return o, errors.New("--python needs --hermes")
	case min(len(o.rows), o.rounds, o.orphans, o.parallel, o.megabytes) < 1:
		return o, errors.New("--rows, --rounds, --orphans, --parallel and --megabytes need at least one each")
	}
	return o, nil
}
