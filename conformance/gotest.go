package conformance

import (
	"testing"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

// Test runs the checks in parallel, and then reports each as a subtest. One
// that could not run, or is a known failure, is skipped with the reason. Choose
// checks with [Options.Only]: "go test -run" only filters the results.
func Test(t *testing.T, o Options) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	r, err := o.plan(t.Output())
	must(err)
	defer func() { must(r.Close(t.Context())) }()
	must(r.Prepare(t.Context()))
	result, err := r.All(t.Context(), func(report.Check) {})
	must(err)

	for _, c := range result.Checks {
		t.Run(c.ID, func(t *testing.T) {
			if text := failure(result, c); text != "" {
				t.Fatal("\n" + text)
			}
			if reason := skipReason(c); reason != "" {
				t.Skip(reason)
			}
		})
	}
	must(o.conclude(result))
}
