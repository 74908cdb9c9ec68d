package spec

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
)

// limitProber is a Harness that can try a limit, "CPU", "memory" or "PID", on a container of its own.
type limitProber interface {
	// Discards says how the engine failed to apply it, or else returns "".
	Discards(ctx context.Context, limit string) (string, error)
}

// cpus, memory and pids return the container's limits. Where one is absent, and the
// engine cannot give it to the suite's own container either, the check is not applicable.
func (c *Sandbox) cpus() float64 { return limitOf(c.w, "CPU", c.CPUs) }
func (c *Sandbox) memory() int64 { return limitOf(c.w, "memory", c.MemoryBytes) }
func (c *Sandbox) pids() int64   { return limitOf(c.w, "PID", c.PidsLimit) }

func limitOf[T int64 | float64](w *World, limit string, value T) T {
	prober, ok := w.harness.(limitProber)
	if !ok || value != 0 {
		return value
	}
	how, err := prober.Discards(w.ctx, limit)
	must(err)
	if how != "" && w.trial.searching {
		panic(unjudged{})
	} else if how != "" {
		Skip("the engine cannot apply a " + limit + " limit: " + how)
	}
	return value
}

// unjudged ends a look for the cause of a failure that the engine does not allow.
type unjudged struct{}

// search is attempt for such a look. It neither turns the failure into a skip,
// nor blames a contract that was not judged.
func (t *trial) search(look func()) *Failure {
	defer func(before bool) {
		t.searching = before
		if cause := recover(); cause != nil && cause != (unjudged{}) {
			panic(cause)
		}
	}(t.searching)
	t.searching = true
	return attempt(look)
}
