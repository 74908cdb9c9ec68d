package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/worker"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

// Check runs one check alone, and applies the baseline. An error means that the
// run cannot go on.
func (r *Run) Check(ctx context.Context, c spec.Check) (report.Check, error) {
	began := time.Now()
	result := worker.Result{Check: skipped(c, r.handshake, r.options.Engine)}
	if result.Check.Outcome == "" {
		job := r.job(c)
		if r.options.Keep {
			job.KeepDir = filepath.Join(r.fixtures.KeepDir(), c.ID)
		}
		result = r.workers.Run(ctx, job)[0]
	}
	switch {
	case ctx.Err() != nil:
		return report.Check{}, errInterrupted
	case result.Fatal != "":
		return report.Check{}, errors.New(result.Fatal)
	}
	return r.complete(c, result, time.Since(began)), nil
}

func (r *Run) job(checks ...spec.Check) worker.Job {
	config := r.fixtures.Config
	config.ForkServer = r.forks.address()
	return worker.Job{Config: config, Checks: IDs(checks), Listed: checks[0].Listed, Number: int(r.numbers.Add(1)), Seed: r.options.Seed}
}

// complete adds what the catalogue and the baseline say of a result.
func (r *Run) complete(c spec.Check, result worker.Result, took time.Duration) report.Check {
	done := result.Check
	done.ID, done.Contract, done.Area, done.Level = c.ID, c.Contract, c.Area, string(c.Level)
	done.Statement, done.Since, done.Features = c.Statement, c.Since, Features(c)
	done.Until, done.Successor = c.Until, c.Successor
	done.Location, done.Steps = cmp.Or(done.Location, c.Location), result.Steps
	explainFakes(&done, c, r.daemon)
	done.Stderr = r.chatter.sift(done)
	done.Seconds = took.Round(time.Millisecond).Seconds()
	if r.options.Rerun != nil && done.Outcome != report.Pass && !done.Outcome.Skipped() {
		done.Rerun = r.options.Rerun(c.ID)
	}
	return r.baseline.Judge(done)
}

// Each runs checks in parallel. It hands each result to take, one at a time, until that fails.
func (r *Run) Each(ctx context.Context, checks []spec.Check, take func(report.Check) error) error {
	// Its start takes as long as it saves on about ten agents. macOS' libraries do not survive a fork.
	if o := r.options; o.Hermes != "" && !o.NoSharing && len(checks) >= 10 && runtime.GOOS == "linux" {
		if err := r.forks.open(ctx, r.fixtures.Config); err != nil {
			return err
		}
	}
	var taking sync.Mutex
	// unconfirmed did not pass where they shared an agent.
	var unconfirmed []spec.Check
	run := func(ctx context.Context, party []spec.Check) error {
		if len(party) == 1 {
			c, err := r.Check(ctx, party[0])
			if err != nil {
				return err
			}
			taking.Lock()
			defer taking.Unlock()
			return take(c)
		}
		results := r.workers.Run(ctx, r.job(party...))
		taking.Lock()
		defer taking.Unlock()
		for i, result := range results {
			if result.Check.Outcome != report.Pass {
				unconfirmed = append(unconfirmed, party[i])
			} else if err := take(r.complete(party[i], result, result.Took)); err != nil {
				return err
			}
		}
		return nil
	}
	if err := r.inParallel(ctx, r.parties(checks, !r.options.NoSharing && !r.options.MostlyFailing), run); err != nil {
		return err
	}
	return r.inParallel(ctx, r.parties(unconfirmed, false), run)
}

func (r *Run) inParallel(ctx context.Context, parties [][]spec.Check, run func(context.Context, []spec.Check) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(r.options.Jobs)
	for _, party := range parties {
		group.Go(func() error {
			if ctx.Err() != nil {
				return errInterrupted
			}
			return run(ctx, party)
		})
	}
	return group.Wait()
}

// parties puts the checks in the order of their start, each alone or with those that share its agent.
func (r *Run) parties(checks []spec.Check, sharing bool) (all [][]spec.Check) {
	places := map[string]int{}
	for _, i := range startOrder(checks, r.options.Seed) {
		c := checks[i]
		name := fmt.Sprint(c.Shares, c.Needs.Fake, c.Needs.Quota)
		if place, known := places[name]; !sharing || c.Shares == "" || skipped(c, r.handshake, r.options.Engine).Outcome != "" {
			all = append(all, []spec.Check{c})
		} else if known {
			all[place] = append(all[place], c)
		} else {
			places[name], all = len(all), append(all, []spec.Check{c})
		}
	}
	return all
}

// All runs the planned checks, and tells progress of each result.
func (r *Run) All(ctx context.Context, progress func(report.Check)) (*report.Report, error) {
	ids, results := IDs(r.Checks), make([]report.Check, len(r.Checks))
	err := r.Each(ctx, r.Checks, func(c report.Check) error {
		results[slices.Index(ids, c.ID)] = c
		progress(c)
		if r.options.FailFast && r.Header.Status(c) != report.StatusPass {
			return errFailFast
		}
		return nil
	})
	if err != nil && !errors.Is(err, errFailFast) {
		return nil, err
	}
	done := r.Report(slices.DeleteFunc(results, func(c report.Check) bool { return c.ID == "" }))
	done.StoppedEarly = len(done.Checks) < len(r.Checks)
	return done, nil
}
