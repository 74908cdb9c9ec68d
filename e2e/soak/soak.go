package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/dockercli"
	"github.com/hermes-conformance/hermes-conformance/e2e/internal/private"
)

const (
	restartEvery = 2 * time.Minute
	censusEvery  = 2 * time.Second
)

// soak is what the parts of one run share.
type soak struct {
	options
	daemon *private.Engine
	ledger *ledger
	home   string
	image  string
	log    *os.File // The agents' stderr.
	end    time.Time
}

// run may return a report beside an error from its cleanup.
func run(ctx context.Context, o options) (result report, err error) {
	if runtime.GOOS != "linux" || os.Geteuid() != 0 {
		return nil, errors.New("a private dockerd needs Linux and root")
	}
	dir, err := os.MkdirTemp("", "hc-soak-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	s := &soak{options: o, ledger: newLedger(), home: filepath.Join(dir, "profiles", "hc-"+dockercli.Random())}
	if s.log, err = os.Create(filepath.Join(dir, "agents.log")); err != nil {
		return nil, err
	}
	defer s.log.Close()
	if s.daemon, err = private.Docker(dir, nil, "--bridge=none"); err != nil {
		return nil, err
	}
	defer func() { s.daemon.Stop(); err = errors.Join(err, s.daemon.RemoveCgroups()) }()

	for _, phase := range []func(context.Context) error{s.prepare, s.abuse, s.audit} {
		if err := phase(ctx); err != nil || ctx.Err() != nil {
			return nil, cmp.Or(context.Cause(ctx), err)
		}
	}
	result = s.ledger.report()
	if log, _ := os.ReadFile(s.log.Name()); !result.passed() && len(log) > 0 {
		fmt.Fprintf(os.Stderr, "\nThe end of the agents' log:\n%s", log[max(0, len(log)-4000):])
	}
	return result, nil
}

func (s *soak) environ() []string {
	// The shortest lifetime lets the agents' own sweeps take part.
	return append(s.daemon.AgentEnviron(s.home, s.image), "TERMINAL_LIFETIME_SECONDS=60")
}

func (s *soak) prepare(ctx context.Context) (err error) {
	if err := errors.Join(os.MkdirAll(s.home, 0o755), s.daemon.Start(ctx)); err != nil {
		return err
	}
	if s.image, err = s.daemon.Import(ctx, "hermes-conformance-soak"); err != nil {
		return err
	}
	engine, err := s.daemon.Run(ctx, "info", "--format", "Docker {{.ServerVersion}} on {{.Driver}}, {{.NCPU}} cores")
	if err == nil {
		fmt.Printf("%d agents on %d tasks for %s, seed %d; %s\n", agents, tasks, s.duration, s.seed, engine)
	}
	return err
}

func (s *soak) abuse(ctx context.Context) error {
	s.end = time.Now().Add(s.duration)
	group, ctx := errgroup.WithContext(ctx)
	for n := range agents {
		w := &worker{soak: s, role: roleOf(n), number: n, random: rand.New(rand.NewPCG(s.seed, uint64(n)))}
		group.Go(func() error { return w.run(ctx) })
	}
	group.Go(func() error { return s.restartDaemon(ctx) })
	group.Go(func() error {
		for time.Now().Before(s.end) && pause(ctx, censusEvery) {
			listing, _ := s.list(ctx) // It fails in an outage. The audit's listing has to succeed.
			s.ledger.census(listing)
		}
		return nil
	})
	return group.Wait()
}

// restartTimes divides the run into spans, and picks a time in the first half
// of each, which leaves the agents time to show that they recover.
func restartTimes(duration time.Duration, random *rand.Rand) (times []time.Duration) {
	spans := max(1, duration/restartEvery)
	span := duration / spans
	for n := range spans {
		times = append(times, n*span+time.Duration((0.25+0.25*random.Float64())*float64(span)))
	}
	return times
}

func (s *soak) restartDaemon(ctx context.Context) error {
	for _, at := range restartTimes(s.duration, rand.New(rand.NewPCG(s.seed, agents))) {
		if !pause(ctx, time.Until(s.end.Add(at-s.duration))) || !s.awaitWrites(ctx) {
			break
		}
		slog.InfoContext(ctx, "stopping the daemon")
		s.ledger.beginOutage()
		s.daemon.Stop()
		if err := s.daemon.Start(ctx); err != nil {
			return err
		}
		s.ledger.endOutage(time.Now())
		slog.InfoContext(ctx, "the daemon is back")
	}
	return nil
}

// awaitWrites holds a restart back until every task has something new to lose.
func (s *soak) awaitWrites(ctx context.Context) (ready bool) {
	for !ready && time.Now().Before(s.end) && pause(ctx, 100*time.Millisecond) {
		s.ledger.update(func() { ready = len(s.ledger.working) == tasks })
	}
	return ready
}
