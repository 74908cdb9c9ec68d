package report

import (
	"encoding/json"
	"io"
	"slices"
)

// Kind says how a check stands between two revisions.
type Kind string

// The kinds.
const (
	// Regressed passes on the base, or is about something new, and does not pass on the head, twice. Fixed is the reverse.
	Regressed Kind = "regressed"
	Fixed     Kind = "fixed"
	// Flaky differed once, and not again.
	Flaky Kind = "flaky"
	// Undecided may have regressed, for all that could be judged.
	Undecided Kind = "undecided"
	// Failing does not pass on the base either, or the baseline accepts it.
	Failing Kind = "failing"
	// Ended is in the base's edition, and not in the head's.
	Ended Kind = "ended"
)

// Diff is the result of judging two revisions.
type Diff struct {
	Base, Head Side
	// Run is the head's. Its edition judged both sides.
	Run *Report
	// All says that every check ran on both sides.
	All bool
	// Diverged says that the base has commits that the head lacks.
	Diverged bool
	// Changes leave out the checks that pass on the head and were not seen to fail, and those that ran on neither side.
	Changes []Change
	// Topics are what All compares though no contract covers it.
	Topics []Topic
}

// Side is one of the two revisions.
type Side struct {
	// Revision is the user's name for it, or "" for the work tree.
	Revision       string         `json:"revision"`
	Implementation Implementation `json:"implementation"`
	Edition        string         `json:"edition"`
}

// Change is one check on both sides. Base has no outcome if it did not run there.
type Change struct {
	Kind Kind  `json:"kind"`
	Base Check `json:"base,omitzero"`
	Head Check `json:"head"`
	// From is the edition that began the promise, if the base's does not make it.
	From string `json:"from,omitempty"`
}

// Topic is one thing that was observed on both sides.
type Topic struct {
	// Name is "container", "settings" or "routes".
	Name string `json:"name"`
	// Missing says why it could not be compared.
	Missing string `json:"missing,omitempty"`
	// Same counts the items that do not differ.
	Same  int    `json:"same"`
	Items []Item `json:"items"`
}

// Item is a value that differs. It is "" on a side that lacks it.
type Item struct {
	Name string `json:"name"`
	Base string `json:"base"`
	Head string `json:"head"`
}

// Of returns the changes of one kind.
func (d *Diff) Of(kind Kind) []Change {
	return slices.DeleteFunc(slices.Clone(d.Changes), func(c Change) bool { return c.Kind != kind })
}

// Gate is the head's run with the base for a baseline: regressions fail,
// undecided checks are errors, and other failures are known.
func (d *Diff) Gate() *Report {
	gate := *d.Run
	// A stale entry of a baseline is no fault of the change.
	gate.Checks, gate.Problems = nil, nil
	changes := map[string]Change{}
	for _, change := range d.Changes {
		changes[change.Head.ID] = change
	}
	for _, ran := range d.Run.Checks {
		c, change := ran.WithoutBaseline(), changes[ran.ID]
		switch {
		case change.Kind == Regressed && c.Outcome != Unsupported:
			c.Outcome = Fail
		case change.Kind == Undecided:
			c.Outcome, c.Reason = Error, change.Doubt()
		case change.Kind == Flaky && c.Outcome != Pass:
			c.Observed, c.Outcome, c.Note = c.Outcome, KnownFailure, "It is flaky."
		case change.Kind == Failing && ran.Outcome == KnownFailure:
			c = ran
		case change.Kind == Failing && !c.Outcome.Skipped():
			c.Observed, c.Outcome, c.Note = c.Outcome, KnownFailure, "It does not pass on the base either."
		}
		gate.Checks = append(gate.Checks, c)
	}
	return &gate
}

// Doubt says why a check is undecided.
func (c Change) Doubt() string {
	switch {
	case c.Head.WhyFake != "":
		return "it passes on the base, and on the head " + c.Head.Reason
	case c.Head.Outcome == NeedsDocker:
		return "it passes on the base, and on the head it needs --engine docker: " + c.Head.Reason
	case c.Head.Outcome == Error:
		return "the head cannot be judged: " + c.Head.Reason
	case c.Head.Unreached():
		return "no check reached its promise on the head: " + c.Head.Got + c.Head.Reason
	}
	return "the base cannot be judged: " + c.Base.Got + c.Base.Reason + "\nName another --base, or --skip the check."
}

// ExitStatus is 1 for a regression or an unmet --require, 2 for no verdict, and else 0.
func (d *Diff) ExitStatus() int {
	if len(d.Of(Regressed)) > 0 {
		return StatusFail
	}
	return d.Gate().ExitStatus()
}

// Encode writes the JSON form.
func (d *Diff) Encode(w io.Writer) error {
	ids := func(kind Kind) []string {
		all := []string{}
		for _, c := range d.Of(kind) {
			all = append(all, c.Head.ID)
		}
		return all
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(struct {
		Format     int       `json:"format"`
		ExitStatus int       `json:"exit_status"`
		Regressed  []string  `json:"regressed"`
		Fixed      []string  `json:"fixed"`
		Flaky      []string  `json:"flaky"`
		Undecided  []string  `json:"undecided"`
		Failing    []string  `json:"failing"`
		Ended      []string  `json:"ended"`
		Problems   []string  `json:"problems,omitempty"`
		Base       Side      `json:"base"`
		Head       Side      `json:"head"`
		All        bool      `json:"all"`
		Suite      Software  `json:"suite"`
		Engine     Engine    `json:"engine"`
		Selection  Selection `json:"selection"`
		Seed       int64     `json:"seed"`
		Seconds    float64   `json:"seconds"`
		Topics     []Topic   `json:"topics,omitempty"`
		Changes    []Change  `json:"changes"`
	}{
		Format, d.ExitStatus(), ids(Regressed), ids(Fixed), ids(Flaky), ids(Undecided), ids(Failing), ids(Ended), d.Gate().Objections(),
		d.Base, d.Head, d.All, d.Run.Suite.Software, d.Run.Engine, d.Run.Selection, d.Run.Seed, d.Run.Seconds, d.Topics, append([]Change{}, d.Changes...),
	})
}
