package tap

import (
	"slices"
	"time"

	"github.com/hermes-conformance/hermes-conformance/spec"
)

// Entry is a call, with what a reader of the timeline needs.
type Entry struct {
	spec.Call
	// Detail is a few words on its parameters, and Problem the error it got.
	Detail, Problem string
	// Routine marks the calls that only accompany others, such as a ping.
	Routine bool
	Blamed  bool
}

func (t *Tap) record(e Entry) *Entry {
	t.mu.Lock()
	defer t.mu.Unlock()
	e.Index, e.Began = len(t.journal), time.Now()
	t.journal = append(t.journal, &e)
	return &e
}

// finish runs before the caller hears the answer, so a spec that has the
// adapter's reply also finds the call complete.
func (t *Tap) finish(e *Entry, x *exchange, status int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if e.Ended.IsZero() {
		e.Ended, e.Status, e.Container, e.Problem = time.Now(), status, x.entry.Container, x.entry.Problem
	}
}

// Entries returns the journal, oldest first.
func (t *Tap) Entries() []Entry {
	t.mu.Lock()
	defer t.mu.Unlock()
	entries := make([]Entry, len(t.journal))
	for i, e := range t.journal {
		entries[i] = *e
	}
	return entries
}

// Journal returns the calls, oldest first.
func (t *Tap) Journal() []spec.Call {
	var calls []spec.Call
	for _, e := range t.Entries() {
		calls = append(calls, e.Call)
	}
	return calls
}

// Blame marks a call as one that broke the contract.
func (t *Tap) Blame(c spec.Call) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.journal[c.Index].Blamed = true
}

// Unmodelled names the calls that the fake engine could not answer.
func (t *Tap) Unmodelled() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.unmodelled)
}
