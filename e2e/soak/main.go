// Soak abuses the reference sandbox on a private Docker daemon, and counts what
// is lost, duplicated, leaked, stuck or repeated. docs/performance.md has the
// method. It needs Linux and root.
//
// It exits with 1 on a violation or after too little work, and with 2 if it
// could not run.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/signal"
	"syscall"
	"time"
)

type options struct {
	duration time.Duration
	stuck    time.Duration
	seed     uint64
	sabotage bool
}

func main() {
	passed, err := true, error(nil)
	if len(os.Args) > 1 && os.Args[1] == agentArgument {
		err = serveAgent()
	} else {
		passed, err = command()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "soak:", err)
		os.Exit(2)
	}
	if !passed {
		os.Exit(1)
	}
}

func command() (passed bool, err error) {
	var o options
	flag.DurationVar(&o.duration, "duration", 10*time.Minute, "how long the agents work")
	flag.DurationVar(&o.stuck, "stuck", 90*time.Second, "how long a request may go unanswered")
	flag.Uint64Var(&o.seed, "seed", uint64(rand.Uint32()), "the seed of the agents' steps, the kills and the restarts")
	flag.BoolVar(&o.sabotage, "sabotage", false, "cause one violation of each kind, to show that every counter can trip")
	flag.Parse()
	switch {
	case flag.NArg() > 0:
		return false, fmt.Errorf("unexpected argument %q", flag.Arg(0))
	case o.duration <= 0 || o.stuck <= 0:
		return false, errors.New("-duration and -stuck must be positive")
	}
	// SIGPIPE must not skip the cleanup, nor end the run: a write to an agent that has died raises it too.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	result, err := run(ctx, o)
	if result != nil {
		result.print(os.Stdout)
		passed = result.passed()
	}
	return passed, err
}
