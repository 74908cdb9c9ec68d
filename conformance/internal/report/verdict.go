package report

import (
	"cmp"
	"fmt"
	"slices"
)

// The exit statuses of a run.
const (
	StatusPass  = 0
	StatusFail  = 1
	StatusError = 2
)

// Outcomes lists every outcome: first those of a check that ran.
func Outcomes() []Outcome {
	return []Outcome{Pass, Fail, Unsupported, KnownFailure, UnexpectedPass, Error, NeedsDocker, NotApplicable}
}

// Skipped reports whether the outcome is that of a check that did not run.
func (o Outcome) Skipped() bool { return o == NeedsDocker || o == NotApplicable }

// WithoutBaseline returns the check as it was before any baseline was applied.
func (c Check) WithoutBaseline() Check {
	switch c.Outcome {
	case KnownFailure:
		c.Outcome = cmp.Or(c.Observed, Fail)
	case UnexpectedPass:
		c.Outcome = Pass
	}
	c.Observed, c.Note, c.New = "", "", false
	return c
}

// Counts is the number of checks with each outcome.
type Counts map[Outcome]int

// Total is the number of checks.
func (c Counts) Total() int {
	total := 0
	for _, n := range c {
		total += n
	}
	return total
}

// Passed counts the checks whose contract held.
func (c Counts) Passed() int { return c[Pass] + c[UnexpectedPass] }

// Failed counts the checks whose contract did not hold, known failures too.
func (c Counts) Failed() int { return c[Fail] + c[Unsupported] + c[KnownFailure] }

// Skipped counts the checks that did not run.
func (c Counts) Skipped() int { return c[NeedsDocker] + c[NotApplicable] }

// Counts counts the report's checks.
func (r *Report) Counts() Counts {
	counts := Counts{}
	for _, c := range r.Checks {
		counts[c.Outcome]++
	}
	return counts
}

// AwaitingDocker counts the skipped checks that --engine docker would judge.
func (r *Report) AwaitingDocker() int {
	return count(r.Checks, func(c Check) bool { return c.Outcome == NeedsDocker && c.WhyFake == "" })
}

// Status is the exit status that one check of the report calls for.
func (r *Report) Status(c Check) int {
	switch c.Outcome {
	case Pass, KnownFailure:
		return StatusPass
	case NeedsDocker:
		// One call that the fakes lack would otherwise hide any bug in the check.
		requiredFeature := func(name string) bool { return slices.Contains(r.Selection.RequireFeature, name) }
		if len(c.Unmodelled) > 0 && (slices.Contains(r.Selection.Require, c.Area) || slices.ContainsFunc(c.Features, requiredFeature)) {
			return StatusFail
		}
		return StatusPass
	case Fail, Unsupported, UnexpectedPass:
		return StatusFail
	case NotApplicable:
		if !c.Optional && slices.Contains(r.Selection.Require, c.Area) {
			return StatusFail
		}
		return StatusPass
	}
	return StatusError
}

// Failing returns the checks that fail the gate.
func (r *Report) Failing() []Check {
	return slices.DeleteFunc(slices.Clone(r.Checks), func(c Check) bool { return r.Status(c) == StatusPass })
}

// ExitStatus is 0 if the gate passes, 1 if it fails, and 2 if the run gives no
// verdict to trust.
func (r *Report) ExitStatus() int {
	if len(r.faults()) > 0 {
		return StatusError
	}
	status := StatusPass
	if len(r.Problems) > 0 || len(r.unmetRequirements()) > 0 {
		status = StatusFail
	}
	for _, c := range r.Checks {
		status = max(status, r.Status(c))
	}
	return status
}

// Objections are the reasons for a status other than 0 that are not one
// check's outcome: Problems, and those that follow from the report itself.
func (r *Report) Objections() []string {
	return slices.Concat(r.faults(), r.Problems, r.unmetRequirements())
}

func (r *Report) faults() []string {
	// One shard of several knows neither its share nor what the others ran. A run
	// that stopped at a failure has its verdict, unless a baseline took that away.
	if shard := r.Selection.Shard; shard != nil && shard.Count > 1 || r.StoppedEarly && len(r.Failing()) > 0 {
		return nil
	}
	var faults []string
	if len(r.Checks) != r.Selection.Planned {
		faults = append(faults, fmt.Sprintf("%d checks were planned, but %d are reported", r.Selection.Planned, len(r.Checks)))
	}
	if counts := r.Counts(); counts.Passed()+counts.Failed() == 0 {
		fault := "no check passed or failed"
		if r.AwaitingDocker() > 0 {
			fault += "; use --engine docker for those that need it"
		}
		faults = append(faults, fault)
	}
	return faults
}

func (r *Report) unmetRequirements() []string {
	var unmet []string
	for _, area := range r.Selection.Require {
		n := count(r.Checks, func(c Check) bool { return c.Area == area && c.Outcome == NotApplicable && !c.Optional })
		if !slices.Contains(r.Implementation.Areas, area) {
			unmet = append(unmet, fmt.Sprintf("--require %s: the adapter does not declare this area", area))
		} else if n > 0 {
			unmet = append(unmet, fmt.Sprintf("--require %s: not applicable to this adapter: %d of the area's checks; declare what they need, or --skip them", area, n))
		}
	}
	for _, feature := range r.Selection.RequireFeature {
		if !slices.Contains(r.Implementation.Features, feature) {
			unmet = append(unmet, fmt.Sprintf("--require-feature %s: the adapter does not declare this feature", feature))
		}
	}
	return unmet
}
