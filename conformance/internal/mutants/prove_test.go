package mutants_test

import (
	"context"
	"errors"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/mutants"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/runner"
)

// outcomes is an adapter's results by "ENGINE CHECK". Any other check passes if
// the engine can run it.
type outcomes map[string]report.Outcome

// absent leaves a check out of the results, and crash leaves no results at all.
const absent, crash report.Outcome = "absent", "crash"

func (o outcomes) Run(_ context.Context, engine string, _ int, only []string) ([]report.Check, error) {
	checks, err := runner.Select(runner.Options{Only: only})
	var results []report.Check
	for _, c := range checks {
		outcome, scripted := o[engine+" "+c.ID]
		switch {
		case outcome == absent:
			continue
		case outcome == crash:
			return nil, errors.New("no report")
		case !scripted && c.Needs.Shell && engine == runner.Fake:
			outcome = report.NeedsDocker
		case !scripted:
			outcome = report.Pass
		}
		results = append(results, report.Check{ID: c.ID, Contract: c.Contract, Area: c.Area, Outcome: outcome, Expected: "this", Got: "that"})
	}
	return results, err
}

func (outcomes) Remove() {}

// programs builds the adapters that it has. The reference is "".
type programs map[string]outcomes

func (p programs) Build(_ context.Context, program mutants.Program) (mutants.Adapter, error) {
	if adapter, ok := p[program.Name]; ok {
		return adapter, nil
	}
	return nil, errors.New("it does not build")
}

var _ = Describe("The proof", func() {
	var out *strings.Builder
	BeforeEach(func() { out = new(strings.Builder) })
	prover := func(p programs) mutants.Prover { return mutants.Prover{Builder: p, Jobs: 2, Out: out} }

	Context("of mutants", func() {
		bug := func(caughtBy ...string) []mutants.Mutant {
			return []mutants.Mutant{{Program: mutants.Program{Name: "bug"}, Bug: "It is wrong.", CaughtBy: caughtBy}}
		}

		It("holds when each name has a failure, on the engine that it needs", func(ctx context.Context) {
			p := prover(programs{"": {}, "bug": {"fake label.truncate.fits": report.Fail, "docker exec.timeout": report.Fail}})

			Expect(p.Mutants(ctx, bug("label.truncate", "exec.timeout"), []string{"label.truncate"})).To(Succeed())
			Expect(out.String()).To(And(
				ContainSubstring("label.truncate.fits: fail: expected this; got that"),
				MatchRegexp(`(?m)^label.truncate +bug\nexec.timeout +bug$`),
				HaveSuffix("PASS: 2 contracts catch all 1 mutants\n")))
		})

		It("uses a real daemon for a mutant that asks for one", func(ctx context.Context) {
			m := bug("label.marker")
			m[0].Docker = true
			Expect(prover(programs{"": {}, "bug": {"docker label.marker": report.Fail}}).Mutants(ctx, m, nil)).To(Succeed())
		})

		for _, outcome := range append(slices.DeleteFunc(report.Outcomes(), func(o report.Outcome) bool { return o == report.Fail }), absent) {
			It("takes "+string(outcome)+" for no catch, even beside one", func(ctx context.Context) {
				p := prover(programs{"": {}, "bug": {"fake label.marker": outcome, "fake reaper.floor": report.Fail}})

				Expect(p.Mutants(ctx, bug("reaper.floor", "label.marker"), nil)).To(MatchError(mutants.ErrUnproven))
				Expect(out.String()).To(HaveSuffix("FAIL: bug: survived\n"))
			})
		}

		It("fails on a contract that catches none", func(ctx context.Context) {
			p := prover(programs{"": {}, "bug": {"fake label.marker": report.Fail}})

			Expect(p.Mutants(ctx, bug("label.marker"), []string{"label.marker", "reaper.floor"})).To(MatchError(mutants.ErrUnproven))
			Expect(out.String()).To(HaveSuffix("\n\nFAIL: reaper.floor catches no mutant\n"))
		})

		DescribeTable("fails on a mutant", func(ctx context.Context, p programs, cause string) {
			Expect(prover(p).Mutants(ctx, bug("label.marker"), nil)).To(MatchError(mutants.ErrUnproven))
			Expect(out.String()).To(And(ContainSubstring(cause), HaveSuffix("FAIL: bug: broken\n")))
		},
			Entry("that does not build", programs{"": {}}, "it does not build"),
			Entry("whose run gives no report", programs{"": {}, "bug": {"fake label.marker": crash}}, "no report"),
		)

		It("tries no mutant unless the reference passes the named checks", func(ctx context.Context) {
			failing := outcomes{"fake label.marker": report.Fail}

			err := prover(programs{"": failing, "bug": failing}).Mutants(ctx, bug("label.marker"), nil)

			Expect(err).To(MatchError(And(ContainSubstring("unmutated reference"), ContainSubstring("label.marker: fail"))))
			Expect(out.String()).To(BeEmpty())
		})

		It("gives no verdict once it is interrupted", func(ctx context.Context) {
			ctx, cancel := context.WithCancel(ctx)
			cancel()
			Expect(prover(programs{"": {}, "bug": {}}).Mutants(ctx, bug("label.marker"), nil)).To(MatchError(context.Canceled))
			Expect(out.String()).NotTo(ContainSubstring("bug"))
		})
	})

	Context("of variants", func() {
		sound := func(docker bool, areas ...string) []mutants.Variant {
			return []mutants.Variant{{Program: mutants.Program{Name: "sound"}, Areas: areas, Docker: docker}}
		}

		It("holds when every check that applies passes on one of the engines", func(ctx context.Context) {
			p := prover(programs{"sound": {"fake race.open": report.NotApplicable, "docker race.reaper": report.Fail}})

			Expect(p.Variants(ctx, sound(false, "race", "secret"))).To(Succeed())
			Expect(out.String()).To(And(
				ContainSubstring("on the fake: 2 of 2 pass, 1 not applicable"), ContainSubstring("on Docker: 2 of 2 pass")))
		})

		DescribeTable("fails", func(ctx context.Context, docker bool, o outcomes, cause string) {
			Expect(prover(programs{"sound": o}).Variants(ctx, sound(docker, "race", "secret"))).To(MatchError(mutants.ErrUnproven))
			Expect(out.String()).To(ContainSubstring(cause))
		},
			Entry("on a failure", false, outcomes{"fake race.open": report.Fail}, "on the fake, race.open: fail"),
			Entry("on an error", false, outcomes{"fake race.open": report.Error}, "race.open: error"),
			Entry("on an absent operation", false, outcomes{"fake race.open": report.Unsupported}, "race.open: unsupported"),
			Entry("on a check that needed Docker", false, outcomes{"docker secret.at-rest": report.Fail}, "on Docker, secret.at-rest: fail"),
			Entry("on a check that neither engine ran", false, outcomes{"docker secret.at-rest": report.NeedsDocker}, "at-rest: needs-docker"),
			Entry("on a check that is repeated on Docker", true, outcomes{"docker race.open": report.Fail}, "on Docker, race.open: fail"),
			Entry("on a run with no report", false, outcomes{"docker secret.at-rest": crash}, "FAIL: sound: broken"),
			Entry("on an area that the adapter does not declare", false,
				outcomes{"fake secret.at-rest": report.NotApplicable, "fake secret.arguments": report.NotApplicable},
				"no check of the area secret passed"),
		)
	})
})
