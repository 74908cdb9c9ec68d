package worker

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/onsi/ginkgo/v2/types"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/adapter"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/harness"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

// judge turns what Ginkgo and the harness saw into an outcome. A cause that
// makes the spec's own verdict meaningless comes before it.
func judge(ran types.SpecReport, h *harness.Harness) Result {
	var broken, lacking error
	for _, err := range h.AdapterErrors() {
		if _, fatal := errors.AsType[adapter.Fatal](err); fatal {
			return Result{Fatal: h.Redact(err.Error())}
		}
		if _, unstaged := errors.AsType[harness.Unstaged](err); unstaged {
			return Result{Check: report.Check{Outcome: report.NotApplicable, Reason: h.Redact(err.Error()), Optional: true}}
		}
		if _, absent := errors.AsType[adapter.Unsupported](err); absent {
			lacking = cmp.Or(lacking, err)
		} else {
			broken = cmp.Or(broken, err)
		}
	}

	var c report.Check
	failure := failureOf(ran)
	unmodelled := h.Unmodelled()
	switch {
	case broken != nil:
		c.Outcome, c.Reason = report.Error, broken.Error()
	case len(unmodelled) > 0:
		c.Outcome, c.Reason = report.NeedsDocker, "the fakes do not model: "+strings.Join(unmodelled, "; ")
		c.Unmodelled = unmodelled
	case lacking != nil:
		c.Outcome, c.Reason = report.Unsupported, lacking.Error()
	case ran.State == types.SpecStatePassed:
		return Result{Check: report.Check{Outcome: report.Pass, Stderr: h.Log()}}
	case ran.State == types.SpecStateSkipped && ran.Failure.Message != "":
		c.Outcome, c.Reason = report.NotApplicable, ran.Failure.Message
	case ran.State == types.SpecStateFailed:
		c.Outcome, c.Expected, c.Got = report.Fail, failure.Expected, failure.Got
		c.Stage, c.BlockedBy, c.Location = report.Stage(failure.Stage), failure.BlockedBy, failure.Location
	case ran.State == types.SpecStateTimedout:
		c.Outcome, c.Expected, c.Got = report.Fail, "the check to end", fmt.Sprintf("still going after %.0f s", ran.RunTime.Seconds())
		c.Stage = report.StageSetup
	case ran.State == types.SpecStatePanicked:
		c.Outcome, c.Reason = report.Error, "a fault of the suite or the engine: "+ran.Failure.ForwardedPanic
	default:
		c.Outcome, c.Reason = report.Error, "the check was "+ran.State.String()
	}
	c.Expected, c.Got, c.Reason = h.Redact(c.Expected), h.Redact(c.Got), h.Redact(c.Reason)
	if !c.Outcome.Skipped() {
		c.Timeline, c.Stderr = h.Timeline(failure.At), h.Log()
	}
	return Result{Check: c}
}

// failureOf also serves a fork's check that calls ginkgo.Fail, and so leaves no Failure.
func failureOf(ran types.SpecReport) spec.Failure {
	for _, entry := range ran.ReportEntries {
		if failure, ok := entry.GetRawValue().(spec.Failure); ok {
			return failure
		}
	}
	return spec.Failure{Stage: spec.StagePromise, Got: ran.Failure.Message}
}

func stepsOf(ran types.SpecReport, h *harness.Harness) (steps []string) {
	for _, by := range ran.SpecEvents.WithType(types.SpecEventByStart) {
		steps = append(steps, h.Redact(by.Message))
	}
	return steps
}
