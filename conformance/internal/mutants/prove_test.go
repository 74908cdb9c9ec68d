package mutants_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/mutants"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/runner"
)

// outcomes is an adapter's results by "ENGINE CHECK". Any other check passes if
// the engine can run it. A failure is one of the promise.
type outcomes map[string]report.Outcome

// absent leaves a check out of the results, and crash leaves no results at all.
// The other two are failures at those stages.
const absent, crash, setup, control report.Outcome = "absent", "crash", "setup", "control"

// programs has the outcomes of the adapters by name. The reference is "".
type programs map[string]outcomes

func (p programs) judge(_ context.Context, program mutants.Program, r mutants.Run) ([]report.Check, error) {
	checks, err := runner.Select(runner.Options{Only: r.Checks, Edition: r.Edition})
	var results []report.Check
	for _, c := range checks {
		result := report.Check{ID: c.ID, Area: c.Area, Outcome: p[program.Name][r.Engine+" "+c.ID], Expected: "this", Got: "that"}
		switch result.Outcome {
		case absent:
			continue
		case crash:
			return nil, errors.New("no report")
		case setup, control:
			result.Outcome, result.Stage = report.Fail, report.Stage(result.Outcome)
		case report.Fail:
			result.Stage = report.StagePromise
		case "":
			if result.Outcome = report.Pass; c.Needs.Shell && r.Engine == runner.Fake {
				result.Outcome = report.NeedsDocker
			}
		}
		results = append(results, result)
	}
	return results, err
}

var _ = Describe("The proof", func() {
	var out *strings.Builder
	BeforeEach(func() { out = new(strings.Builder) })
	// prover has a catalogue of these checks, and of a mutant "bug" with these fields.
	prover := func(p programs, checks, fields string) mutants.Prover {
		chosen, err := runner.Select(runner.Options{Only: strings.Fields(checks)})
		Expect(err).NotTo(HaveOccurred())
		text := "[{name: bug, bug: It is wrong., edits: [{}], " + fields + "}]"
		catalogue, err := mutants.Read(fstest.MapFS{"catalogue/mutants/a.yaml": {Data: []byte(text)}}, chosen)
		Expect(err).NotTo(HaveOccurred())
		catalogue.Base.Name = ""
		return mutants.Prover{Catalogue: catalogue, Judge: p.judge, Jobs: 2, Out: out}
	}

	Context("of mutants", func() {
		prove := func(ctx context.Context, o outcomes, checks, fields string) error {
			p := prover(programs{"bug": o}, checks, fields)
			return p.Mutants(ctx, p.Catalogue.Mutants)
		}

		It("holds when each check fails, on the engine that it needs and in an edition that has it", func(ctx context.Context) {
			failing := outcomes{"fake dashboard.page-redirect": report.Fail, "fake session.lifetime.exit": report.Fail, "docker exec.timeout": report.Fail}

			Expect(prove(ctx, failing, "dashboard.page-redirect session.lifetime.exit exec.timeout", "caught-by: ['*']")).To(Succeed())
			Expect(out.String()).To(And(
				ContainSubstring("exec.timeout: fail: promise: expected this; got that"),
				HaveSuffix("PASS: 3 checks catch all 1 mutants\n")))
		})

		It("uses a real daemon for a mutant that asks for one", func(ctx context.Context) {
			Expect(prove(ctx, outcomes{"docker label.marker": report.Fail}, "label.marker", "caught-by: [label], docker: true")).To(Succeed())
		})

		for _, outcome := range append(slices.DeleteFunc(report.Outcomes(), func(o report.Outcome) bool { return o == report.Fail }), absent, setup, control) {
			It("takes "+string(outcome)+" for no catch, even beside one", func(ctx context.Context) {
				o := outcomes{"fake label.empty.null": outcome, "fake label.empty.empty": report.Fail}

				Expect(prove(ctx, o, "label.empty", "caught-by: [label.empty]")).To(MatchError(mutants.ErrUnproven))
				Expect(out.String()).To(HaveSuffix("\n\nFAIL: bug: survived\nFAIL: no mutant fails label.empty.null\n"))
			})
		}

		DescribeTable("fails", func(ctx context.Context, o outcomes, fields, ending string) {
			Expect(prove(ctx, o, "label.marker reaper.floor", fields)).To(MatchError(mutants.ErrUnproven))
			Expect(out.String()).To(ContainSubstring(ending))
		},
			Entry("on a check that no mutant names", outcomes{"fake label.marker": report.Fail},
				"caught-by: [label]", "\n\nFAIL: no mutant fails reaper.floor\n"),
			Entry("on a check that is only ever spared by its id", outcomes{"fake label.marker": report.Fail},
				"caught-by: ['*'], spares: [reaper.floor]", "\n\nFAIL: no mutant fails reaper.floor\n"),
			Entry("on a neighbour that fails too", outcomes{"fake label.marker": report.Fail, "fake reaper.floor": report.Fail},
				"caught-by: [label], spares: ['*']", "FAIL: bug: spread\n"),
			Entry("on a check that passes with nothing to judge", outcomes{"fake label.marker": report.Fail},
				"caught-by: [label], holds-up: [reaper]", "FAIL: bug: misjudged\n"),
			Entry("on one that blames its promise", outcomes{"fake label.marker": report.Fail, "fake reaper.floor": report.Fail},
				"caught-by: [label], holds-up: [reaper]", "FAIL: bug: misjudged\n"),
			Entry("on one that is only ever held up", outcomes{"fake label.marker": report.Fail, "fake reaper.floor": control},
				"caught-by: [label], holds-up: [reaper]", "\n\nFAIL: no mutant fails reaper.floor\n"),
			Entry("on a run with no report", outcomes{"fake label.marker": crash}, "caught-by: ['*']", "no report\n\nFAIL: bug: broken\n"),
		)

		It("takes no failure for a catch that the reference has too", func(ctx context.Context) {
			failing := outcomes{"fake label.marker": report.Fail}
			p := prover(programs{"": failing, "bug": failing}, "label.marker", "caught-by: [label]")

			Expect(p.Mutants(ctx, p.Catalogue.Mutants)).To(MatchError(mutants.ErrUnproven))
			Expect(out.String()).To(And(ContainSubstring("even without it, label.marker: fail"), ContainSubstring("FAIL: bug: broken")))
		})

		It("gives no verdict once it is interrupted", func(ctx context.Context) {
			ctx, cancel := context.WithCancel(ctx)
			cancel()
			Expect(prove(ctx, nil, "label.marker", "caught-by: [label]")).To(MatchError(context.Canceled))
			Expect(out.String()).NotTo(ContainSubstring("bug"))
		})
	})

	Context("of variants", func() {
		prover := func(p programs) mutants.Prover {
			return prover(p, "race secret.arguments secret.at-rest", "caught-by: [race]")
		}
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
