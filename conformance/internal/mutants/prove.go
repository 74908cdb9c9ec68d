package mutants

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/runner"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

// ErrUnproven says that the proof ran to its end, and printed why it failed.
var ErrUnproven = errors.New("the proof failed")

// Run is one run of the suite.
type Run struct {
	Engine, Edition string
	Checks          []string
	Jobs            int
}

// Prover runs the two proofs, and prints them.
type Prover struct {
	Catalogue Catalogue
	// Judge runs the suite on a program, as [Binaries.Judge] does.
	Judge func(context.Context, Program, Run) ([]report.Check, error)
	// Jobs is the number of checks that run at once.
	Jobs int
	Out  io.Writer
}

// Mutants proves that the reference passes the named checks, and that each
// mutant fails those that must catch it and passes those that it spares. If
// these are all the mutants, it also proves that every check catches one.
func (p Prover) Mutants(ctx context.Context, mutants []Mutant) error {
	unfit, err := p.control(ctx, mutants)
	if err != nil {
		return err
	}
	verdicts := make([]verdict, len(mutants))
	var printing sync.Mutex
	for _, engine := range []string{runner.Fake, runner.Docker} {
		var group errgroup.Group
		group.SetLimit(p.jobs(engine))
		for i, m := range mutants {
			runs := p.plan(m)
			if slices.ContainsFunc(runs, func(r Run) bool { return r.Engine == runner.Docker }) != (engine == runner.Docker) {
				continue
			}
			group.Go(func() error {
				var results []report.Check
				err := spoiled(runs, unfit)
				if err == nil {
					results, err = p.try(ctx, m.Program, runs, len(mutants))
				}
				if ctx.Err() != nil {
					return context.Cause(ctx)
				}
				verdicts[i] = judgeMutant(m, p.Catalogue.checks, results, err)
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
	var required []string
	if len(mutants) == len(p.Catalogue.Mutants) {
		if required, err = p.provable(ctx); err != nil {
			return err
		}
	}
	return conclude(p.Out, verdicts, required)
}

// provable returns the ids of all checks but those of features that the reference lacks.
func (p Prover) provable(ctx context.Context) ([]string, error) {
	results, err := p.try(ctx, p.Catalogue.Base, p.plan(Mutant{CaughtBy: p.Catalogue.Unnamed()}), 1)
	return slices.DeleteFunc(runner.IDs(p.Catalogue.checks), func(id string) bool {
		return slices.ContainsFunc(results, func(c report.Check) bool { return c.ID == id && c.Optional })
	}), err
}

// jobs spares a real daemon. An overloaded one fails checks by itself, which
// would pass for a catch.
func (p Prover) jobs(engine string) int {
	if engine == runner.Docker {
		return (p.Jobs + 1) / 2
	}
	return p.Jobs
}

// control returns the named checks that the reference does not pass by itself.
func (p Prover) control(ctx context.Context, mutants []Mutant) ([]report.Check, error) {
	results, err := p.try(ctx, p.Catalogue.Base, p.plan(mutants...), 1)
	if err != nil {
		return nil, fmt.Errorf("the unmutated reference: %w", err)
	}
	unfit := except(results, report.Pass)
	fmt.Fprintf(p.Out, "The unmutated reference passes %d of the %d named checks.\n\n", len(results)-len(unfit), len(results))
	return unfit, nil
}

// spoiled makes sure that a failure in these runs will be the mutant's doing.
func spoiled(runs []Run, unfit []report.Check) error {
	for _, c := range unfit {
		if slices.ContainsFunc(runs, func(r Run) bool { return slices.Contains(r.Checks, c.ID) }) {
			return errors.New("even without it, " + describe(c))
		}
	}
	return nil
}

// plan gives each named check the newest edition that has it, and the fake engine where that will do.
func (p Prover) plan(mutants ...Mutant) (runs []Run) {
	for _, m := range mutants {
		for _, c := range named(p.Catalogue.checks, m.globs()...) {
			engine, edition := runner.Fake, newestEdition(c.In)
			if m.Docker || c.Needs.Shell {
				engine = runner.Docker
			}
			i := slices.IndexFunc(runs, func(r Run) bool { return r.Engine == engine && r.Edition == edition })
			if i < 0 {
				i, runs = len(runs), append(runs, Run{Engine: engine, Edition: edition})
			}
			if !slices.Contains(runs[i].Checks, c.ID) {
				runs[i].Checks = append(runs[i].Checks, c.ID)
			}
		}
	}
	return runs
}

func newestEdition(suits func(edition string) bool) string {
	editions := spec.Editions()
	slices.Reverse(editions)
	return editions[slices.IndexFunc(editions, suits)]
}

// try shares the jobs among as many programs as are being tried.
func (p Prover) try(ctx context.Context, program Program, runs []Run, among int) (all []report.Check, err error) {
	for _, r := range runs {
		r.Jobs = max(1, p.jobs(r.Engine)/among)
		results, err := p.Judge(ctx, program, r)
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
	edition := cmp.Or(v.Edition, newestEdition(func(string) bool { return true }))
	checks := slices.DeleteFunc(named(p.Catalogue.checks, v.Areas...), func(c spec.Check) bool { return !c.In(edition) })
	if onFake, err = p.try(ctx, v.Program, []Run{{Engine: runner.Fake, Edition: edition, Checks: runner.IDs(checks)}}, 1); err != nil {
		return nil, nil, err
	}
	again := Run{Engine: runner.Docker, Edition: edition}
	for _, c := range onFake {
		if v.Docker || c.Outcome == report.NeedsDocker {
			again.Checks = append(again.Checks, c.ID)
		}
	}
	if len(again.Checks) > 0 {
		onDocker, err = p.try(ctx, v.Program, []Run{again}, 1)
	}
	return except(onFake, report.NeedsDocker), onDocker, err
}
