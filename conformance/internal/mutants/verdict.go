package mutants

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

// verdict is what became of one mutant or variant. It is good if it has no problems.
type verdict struct {
	name, word, about string
	// evidence lets a reader see that a good verdict has the right cause.
	evidence, problems []string
	// caughtBy has the contracts that failed a mutant.
	caughtBy []string
}

func broken(p Program, about string, err error) verdict {
	return verdict{name: p.Name, word: "BROKEN", about: about, problems: []string{err.Error()}}
}

// judgeMutant takes nothing but the outcome "fail" for a catch.
func judgeMutant(m Mutant, results []report.Check, err error) verdict {
	if err != nil {
		return broken(m.Program, m.Bug, err)
	}
	v := verdict{name: m.Name, word: "caught", about: m.Bug}
	if m.Historic {
		v.about += " (historic)"
	}
	for _, name := range m.CaughtBy {
		own := slices.DeleteFunc(slices.Clone(results), func(c report.Check) bool { return c.ID != name && c.Contract != name })
		switch i := slices.IndexFunc(own, func(c report.Check) bool { return c.Outcome == report.Fail }); {
		case i >= 0:
			v.evidence, v.caughtBy = append(v.evidence, describe(own[i])), append(v.caughtBy, own[i].Contract)
		case len(own) == 0:
			v.word, v.problems = "SURVIVED", append(v.problems, name+": not run")
		default:
			v.word, v.problems = "SURVIVED", append(v.problems, describeAll(own)...)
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
		detail = "expected " + c.Expected + "; got " + c.Got
	}
	return strings.TrimSuffix(fmt.Sprintf("%s: %s: %s", c.ID, c.Outcome, strings.Join(strings.Fields(detail), " ")), ": ")
}

func describeAll(results []report.Check) []string {
	var lines []string
	for _, c := range results {
		lines = append(lines, describe(c))
	}
	return lines
}

func (v verdict) print(out io.Writer) {
	const margin = "\n          "
	lines := slices.Concat([]string{v.name + ": " + v.about}, v.evidence, v.problems)
	fmt.Fprintf(out, "%-10s%s\n", v.word, strings.ReplaceAll(strings.Join(lines, "\n"), "\n", margin))
}

// conclude prints which mutants each contract caught, and the result.
func conclude(out io.Writer, verdicts []verdict, required []string) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nCONTRACT\tCATCHES")
	var complaints []string
	catching := 0
	for _, contract := range Contracts() {
		var caught []string
		for _, v := range verdicts {
			if slices.Contains(v.caughtBy, contract) {
				caught = append(caught, v.name)
			}
		}
		if len(caught) > 0 {
			catching++
			fmt.Fprintf(table, "%s\t%s\n", contract, strings.Join(caught, ", "))
		} else if slices.Contains(required, contract) {
			fmt.Fprintf(table, "%s\t-\n", contract)
			complaints = append(complaints, contract+" catches no mutant")
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	return summarize(out, verdicts, complaints, fmt.Sprintf("%d contracts catch all %d mutants", catching, len(verdicts)))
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
