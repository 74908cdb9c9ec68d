package mutants

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/runner"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

// ErrUnproven says that the proof ran to its end, and printed why it failed.
var ErrUnproven = errors.New("the proof failed")

// Builder makes adapters, as a [GoBuilder] does.
type Builder interface {
	Build(context.Context, Program) (Adapter, error)
}

// Adapter is a program that is ready to be judged.
type Adapter interface {
	// Run returns the results of the named checks, contracts or areas.
	Run(ctx context.Context, engine string, jobs int, only []string) ([]report.Check, error)
	Remove()
}

// Prover runs the two proofs, and prints them.
type Prover struct {
	Builder Builder
	// Jobs is the number of mutants, or of one program's checks, that run at once.
	Jobs int
	Out  io.Writer
}

// Mutants proves that the reference passes the named checks, that each mutant
// fails those that it names, and that each of the contracts catches a mutant.
func (p Prover) Mutants(ctx context.Context, mutants []Mutant, contracts []string) error {
	checks := spec.Checks()
	if err := p.control(ctx, checks, mutants); err != nil {
		return fmt.Errorf("the unmutated reference: %w", err)
	}
	verdicts := make([]verdict, len(mutants))
	var printing sync.Mutex
	for _, onDocker := range []bool{false, true} {
		var group errgroup.Group
		group.SetLimit(p.jobs(onDocker))
		for i, m := range mutants {
			own := planOf(checks, m)
			if len(own[runner.Docker]) > 0 != onDocker {
				continue
			}
			group.Go(func() error {
				results, err := p.try(ctx, m.Program, own)
				if ctx.Err() != nil {
					return context.Cause(ctx)
				}
				verdicts[i] = judgeMutant(m, results, err)
				printing.Lock()
				defer printing.Unlock()
				verdicts[i].print(p.Out)
				return nil
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
	return conclude(p.Out, verdicts, contracts)
}

// jobs spares a real daemon. An overloaded one fails checks by itself, which
// would pass for a catch.
func (p Prover) jobs(onDocker bool) int {
	if onDocker {
		return (p.Jobs + 1) / 2
	}
	return p.Jobs
}

// control makes sure that a failure will be the mutant's doing.
func (p Prover) control(ctx context.Context, checks []spec.Check, mutants []Mutant) error {
	results, err := p.try(ctx, Program{}, planOf(checks, mutants...))
	if err != nil {
		return err
	}
	if others := except(results, report.Pass); len(others) > 0 {
		return fmt.Errorf("it does not pass these checks:\n  %s", strings.Join(describeAll(others), "\n  "))
	}
	fmt.Fprintf(p.Out, "The unmutated reference passes the %d named checks.\n\n", len(results))
	return nil
}

// plan holds the checks to run, by engine.
type plan map[string][]string

func planOf(checks []spec.Check, mutants ...Mutant) plan {
	p := plan{}
	for _, m := range mutants {
		for _, c := range named(checks, m.CaughtBy...) {
			engine := runner.Fake
			if m.Docker || c.Needs.Shell {
				engine = runner.Docker
			}
			if !slices.Contains(p[engine], c.ID) {
				p[engine] = append(p[engine], c.ID)
			}
		}
	}
	return p
}

func (p Prover) try(ctx context.Context, program Program, checks plan) ([]report.Check, error) {
	adapter, err := p.Builder.Build(ctx, program)
	if err != nil {
		return nil, err
	}
	defer adapter.Remove()
	var all []report.Check
	for _, engine := range []string{runner.Fake, runner.Docker} {
		if len(checks[engine]) == 0 {
			continue
		}
		results, err := adapter.Run(ctx, engine, p.jobs(engine == runner.Docker), checks[engine])
		if err != nil {
			return nil, err
		}
		all = append(all, results...)
	}
	return all, nil
}

// Variants proves that each variant passes every check of its areas that applies to it.
func (p Prover) Variants(ctx context.Context, variants []Variant) error {
	var verdicts []verdict
	for _, v := range variants {
		onFake, onDocker, err := p.tryVariant(ctx, v)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		found := judgeVariant(v, onFake, onDocker, err)
		found.print(p.Out)
		verdicts = append(verdicts, found)
	}
	return summarize(p.Out, verdicts, nil, fmt.Sprintf("no check fails any of the %d variants", len(variants)))
}

// tryVariant leaves to a real daemon whatever the fake could not judge.
func (p Prover) tryVariant(ctx context.Context, v Variant) (onFake, onDocker []report.Check, err error) {
	adapter, err := p.Builder.Build(ctx, v.Program)
	if err != nil {
		return nil, nil, err
	}
	defer adapter.Remove()
	if onFake, err = adapter.Run(ctx, runner.Fake, p.Jobs, v.Areas); err != nil {
		return nil, nil, err
	}
	var again []string
	for _, c := range onFake {
		if v.Docker || c.Outcome == report.NeedsDocker {
			again = append(again, c.ID)
		}
	}
	if len(again) > 0 {
		onDocker, err = adapter.Run(ctx, runner.Docker, p.jobs(true), again)
	}
	return except(onFake, report.NeedsDocker), onDocker, err
}

// Contracts returns the id of every contract, in the order of the suite.
func Contracts() []string {
	var ids []string
	for _, c := range spec.Checks() {
		if !slices.Contains(ids, c.Contract) {
			ids = append(ids, c.Contract)
		}
	}
	return ids
}
