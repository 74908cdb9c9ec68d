// Package report holds the result of a run. Its JSON form is the source of
// every other report.
package report

import "time"

// Format is the version of the JSON form.
const Format = 1

// Outcome is the verdict on one check.
type Outcome string

// The outcomes.
const (
	Pass           Outcome = "pass"
	Fail           Outcome = "fail"
	Unsupported    Outcome = "unsupported"
	KnownFailure   Outcome = "known-failure"
	UnexpectedPass Outcome = "unexpected-pass"
	NeedsDocker    Outcome = "needs-docker"
	NotApplicable  Outcome = "not-applicable"
	Error          Outcome = "error"
)

// Report is the result of one run, or of the shards of one run merged.
type Report struct {
	Format         int            `json:"format"`
	Suite          Suite          `json:"suite"`
	Implementation Implementation `json:"implementation"`
	Engine         Software       `json:"engine"`
	Selection      Selection      `json:"selection"`
	Seed           int64          `json:"seed"`
	Started        time.Time      `json:"started"`
	Seconds        float64        `json:"seconds"`
	// Checks are in the order of the catalogue.
	Checks []Check `json:"checks"`
	// Problems fail the gate without belonging to a check, such as a baseline
	// entry that matches nothing.
	Problems []string `json:"problems,omitempty"`
	// ShardSeeds has each shard's seed, in a merged report whose shards differed.
	ShardSeeds []int64 `json:"shard_seeds,omitempty"`
}

// Software names a program and its version.
type Software struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// Suite describes the suite that made a report.
type Suite struct {
	Software
	// Revision counts the releases that added checks.
	Revision int `json:"revision"`
	// Catalogue is the number of checks that the suite has, by area and then
	// by level. It tells whether a run covered a whole level.
	Catalogue map[string]map[string]int `json:"catalogue"`
}

// Implementation is what the adapter said of itself.
type Implementation struct {
	Software
	Areas []string `json:"areas"`
}

// Selection records the flags that chose and gated the checks.
type Selection struct {
	Level   string   `json:"level"`
	Only    []string `json:"only,omitempty"`
	Skip    []string `json:"skip,omitempty"`
	Require []string `json:"require,omitempty"`
	// Planned is the number of checks chosen, over all shards.
	Planned int    `json:"planned"`
	Shard   *Shard `json:"shard,omitempty"`
}

// Shard is part Index, from 1, of a run split into Count parts.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// Check is the result of one check.
type Check struct {
	ID        string  `json:"id"`
	Contract  string  `json:"contract"`
	Area      string  `json:"area"`
	Level     string  `json:"level"`
	Statement string  `json:"statement"`
	Outcome   Outcome `json:"outcome"`
	// Since is the suite revision that added the check.
	Since   int     `json:"since"`
	Seconds float64 `json:"seconds"`
	// Expected and Got describe a failure.
	Expected string `json:"expected,omitempty"`
	Got      string `json:"got,omitempty"`
	// Reason explains any other outcome but a pass.
	Reason   string  `json:"reason,omitempty"`
	Timeline []Event `json:"timeline,omitempty"`
	// Stderr is the end of the adapters' log.
	Stderr string `json:"stderr,omitempty"`
	Rerun  string `json:"rerun,omitempty"`
	// Kept is the folder that --keep left.
	Kept string `json:"kept,omitempty"`
	// Observed is the outcome before a baseline changed it.
	Observed Outcome `json:"observed,omitempty"`
	// Note is what a baseline says of the check, or how to bring it up to date.
	Note string `json:"note,omitempty"`
	// New marks a failure of a check that is newer than the baseline.
	New bool `json:"new,omitempty"`
}

// Event is one line of a check's timeline.
type Event struct {
	Seconds float64 `json:"seconds"`
	// Actor is "agent N", "docker" or "suite".
	Actor string `json:"actor"`
	Text  string `json:"text"`
	// Blamed marks an event that broke the contract.
	Blamed bool `json:"blamed,omitempty"`
}
