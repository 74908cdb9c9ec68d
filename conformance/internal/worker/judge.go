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
	for _, err := range h.Trouble() {
		if _, fatal := errors.AsType[adapter.Fatal](err); fatal {
			return Result{Fatal: h.Redact(err.Error())}
		}
		if _, absent := errors.AsType[adapter.Unsupported](err); absent {
			lacking = cmp.Or(lacking, err)
		} else {
			broken = cmp.Or(broken, err)
		}
	}

	var c report.Check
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
	case ran.State == types.SpecStateFailed:
		c.Outcome = report.Fail
		c.Expected, c.Got = spec.ParseFailure(ran.Failure.Message)
	case ran.State == types.SpecStateTimedout:
		c.Outcome, c.Expected, c.Got = report.Fail, "the check to end", fmt.Sprintf("still going after %.0f s", ran.RunTime.Seconds())
	case ran.State == types.SpecStatePanicked:
		c.Outcome, c.Reason = report.Error, "a fault of the suite or the engine: "+ran.Failure.ForwardedPanic
	default:
		c.Outcome, c.Reason = report.Error, "the check was "+ran.State.String()
	}
	c.Expected, c.Got, c.Reason = h.Redact(c.Expected), h.Redact(c.Got), h.Redact(c.Reason)
	if !c.Outcome.Skipped() {
		c.Timeline, c.Stderr = h.Timeline(), h.Log()
	}
	return Result{Check: c}
}
