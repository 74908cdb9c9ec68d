package mutants

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

// verdict is what became of one mutant or variant. It is good if it has no problems.
type verdict struct {
	name, word, about string
	// evidence lets a reader see that a good verdict has the right cause.
	evidence, problems []string
	// caughtBy has the checks that caught a mutant.
	caughtBy []string
}

func broken(p Program, about string, err error) verdict {
	return verdict{name: p.Name, word: "BROKEN", about: about, problems: []string{err.Error()}}
}

// judgeMutant takes nothing but a broken promise for a catch. A failed setup or
// control says nothing of what the check is there to see.
func judgeMutant(m Mutant, checks []spec.Check, results []report.Check, err error) verdict {
	if err != nil {
		return broken(m.Program, m.Bug, err)
	}
	v := verdict{name: m.Name, word: "caught", about: m.Bug}
	if m.Historic {
		v.about += " (historic)"
	}
	for _, c := range named(checks, m.globs()...) {
		result := report.Check{ID: c.ID, Outcome: "not run"}
		if i := slices.IndexFunc(results, func(r report.Check) bool { return r.ID == c.ID }); i >= 0 {
			result = results[i]
		}
		switch catcher := m.mustCatch(c); {
		case catcher && result.Reached() == report.StagePromise:
			v.evidence, v.caughtBy = append(v.evidence, describe(result)), append(v.caughtBy, c.ID)
		case catcher:
			v.word, v.problems = "SURVIVED", append(v.problems, "no catch: "+describe(result))
		case anyMatches(m.HoldsUp, c):
			if result.Outcome != report.Fail || !result.Stage.Before(report.StagePromise) {
				v.word, v.problems = "MISJUDGED", append(v.problems, "not held up: "+describe(result))
			}
		case result.Outcome != report.Pass:
			v.word, v.problems = "SPREAD", append(v.problems, "not spared: "+describe(result))
		}
	}
	return v
}

// judgeVariant also asks for a pass in each area, so that a variant cannot get
// by without declaring it.
func judgeVariant(variant Variant, onFake, onDocker []report.Check, err error) verdict {
	if err != nil {
		return broken(variant.Program, variant.Difference, err)
	}
	v := verdict{name: variant.Name, word: "accepted", about: variant.Difference}
	for _, run := range []struct {
		place   string
		results []report.Check
	}{{"on the fake", onFake}, {"on Docker", onDocker}} {
		judged := except(run.results, report.NotApplicable)
		others := except(judged, report.Pass)
		v.evidence = append(v.evidence, fmt.Sprintf("%s: %d of %d pass, %d not applicable",
			run.place, len(judged)-len(others), len(judged), len(run.results)-len(judged)))
		for _, c := range others {
			v.problems = append(v.problems, run.place+", "+describe(c))
		}
	}
	all := slices.Concat(onFake, onDocker)
	for _, area := range variant.Areas {
		if !slices.ContainsFunc(all, func(c report.Check) bool { return c.Area == area && c.Outcome == report.Pass }) {
			v.problems = append(v.problems, "no check of the area "+area+" passed")
		}
	}
	if len(v.problems) > 0 {
		v.word = "REJECTED"
	}
	return v
}

func except(results []report.Check, outcome report.Outcome) []report.Check {
	return slices.DeleteFunc(slices.Clone(results), func(c report.Check) bool { return c.Outcome == outcome })
}

// describe gives a result in one line.
func describe(c report.Check) string {
	detail := c.Reason
	if c.Outcome == report.Fail {
		detail = fmt.Sprintf("%s: expected %s; got %s", c.Stage, c.Expected, c.Got)
	}
	return strings.TrimSuffix(fmt.Sprintf("%s: %s: %s", c.ID, c.Outcome, strings.Join(strings.Fields(detail), " ")), ": ")
}

func (v verdict) print(out io.Writer) {
	const margin = "\n          "
	lines := slices.Concat([]string{v.name + ": " + v.about}, v.evidence, v.problems)
	fmt.Fprintf(out, "%-10s%s\n", v.word, strings.ReplaceAll(strings.Join(lines, "\n"), "\n", margin))
}

// conclude also names the required checks that caught no mutant.
func conclude(out io.Writer, verdicts []verdict, required []string) error {
	catching := map[string]bool{}
	for _, v := range verdicts {
		for _, id := range v.caughtBy {
			catching[id] = true
		}
	}
	var complaints []string
	for _, id := range required {
		if !catching[id] {
			complaints = append(complaints, "no mutant fails "+id)
		}
	}
	return summarize(out, verdicts, complaints, fmt.Sprintf("%d checks catch all %d mutants", len(catching), len(verdicts)))
}

// summarize repeats the bad verdicts, which a long run has scrolled away.
func summarize(out io.Writer, verdicts []verdict, complaints []string, success string) error {
	fmt.Fprintln(out)
	bad := slices.DeleteFunc(slices.Clone(verdicts), func(v verdict) bool { return len(v.problems) == 0 })
	if len(bad)+len(complaints) == 0 {
		fmt.Fprintln(out, "PASS: "+success)
		return nil
	}
	for _, v := range bad {
		fmt.Fprintf(out, "FAIL: %s: %s\n", v.name, strings.ToLower(v.word))
	}
	for _, complaint := range complaints {
		fmt.Fprintln(out, "FAIL: "+complaint)
	}
	return ErrUnproven
}
