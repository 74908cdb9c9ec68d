// Package report holds the result of a run. Its JSON form is the source of
// every other report.
package report

import (
	"cmp"
	"strings"
	"time"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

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

// Stage is the part of a check in which it failed.
type Stage string

// The stages, in order. Only a failure at the last says that the statement is false.
const (
	StageSetup   Stage = "setup"
	StageControl Stage = "control"
	StagePromise Stage = "promise"
)

// Report is the result of one run, or of the shards of one run merged.
type Report struct {
	Format         int            `json:"format"`
	Suite          Suite          `json:"suite"`
	Implementation Implementation `json:"implementation"`
	// Edition is the Hermes release whose promises were judged. EditionNote says
	// why, if it is not the one that the adapter named.
	Edition     string    `json:"edition,omitempty"`
	EditionNote string    `json:"edition_note,omitempty"`
	Engine      Engine    `json:"engine"`
	Selection   Selection `json:"selection"`
	Seed        int64     `json:"seed"`
	Started     time.Time `json:"started"`
	Seconds     float64   `json:"seconds"`
	// Checks are in the order of the catalogue.
	Checks []Check `json:"checks"`
	// Problems fail the gate without belonging to a check, such as a baseline
	// entry that matches nothing.
	Problems []string `json:"problems,omitempty"`
	// StoppedEarly says that --fail-fast kept some planned checks from running.
	StoppedEarly bool `json:"stopped_early,omitempty"`
	// ShardSeeds has each shard's seed, in a merged report whose shards differed.
	ShardSeeds []int64 `json:"shard_seeds,omitempty"`
}

// JudgedEdition is Edition, also for a report from before there were editions.
func (r *Report) JudgedEdition() string { return cmp.Or(r.Edition, "0.15.1") }

// Software names a program and its version.
type Software struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// Engine is what the checks ran on. Its Name is the value of --engine.
type Engine struct {
	Software
	// Product is Docker or Podman, for a real one.
	Product string `json:"product,omitempty"`
}

func (e Engine) String() string {
	return strings.TrimSpace(cmp.Or(e.Product, e.Name) + " " + e.Version)
}

// Suite describes the suite that made a report.
type Suite struct {
	Software
	// Revision counts the releases that added checks.
	Revision int `json:"revision"`
	// Catalogue is the number of checks that a claim takes in this edition, by
	// area and then by level. It tells whether a run covered a whole level.
	Catalogue map[string]map[string]int `json:"catalogue"`
	// Added are the ids of a fork's own checks, whether or not they ran.
	Added []string `json:"added,omitempty"`
}

// Implementation is what the adapter said of itself.
type Implementation struct {
	Software
	Commit   string   `json:"commit,omitempty"`
	Areas    []string `json:"areas"`
	Features []string `json:"features,omitempty"`
	// Handshake is its whole answer, with the defaults filled in. Early reports lack it.
	Handshake protocol.Handshake `json:"handshake,omitzero"`
}

// Selection records the flags that chose and gated the checks.
type Selection struct {
	Level          string   `json:"level"`
	Only           []string `json:"only,omitempty"`
	Skip           []string `json:"skip,omitempty"`
	Require        []string `json:"require,omitempty"`
	RequireFeature []string `json:"require_feature,omitempty"`
	// Revision, if set, left out the checks of later revisions.
	Revision int `json:"revision,omitempty"`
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
	// Until is the first edition without the promise, and Successor the contract
	// that replaces it.
	Until     string `json:"until,omitempty"`
	Successor string `json:"successor,omitempty"`
	// Features are the optional features that the check needs.
	Features []string `json:"features,omitempty"`
	// Optional marks a check that is not applicable and not owed either: it
	// withholds no claim, and does not fail --require.
	Optional bool `json:"optional,omitempty"`
	// Location is "spec/file.go:LINE": where the check failed, or else where it is written.
	Location string `json:"location,omitempty"`
	// Stage is how far a failed check got. BlockedBy may name the contract to mend
	// first: before StagePromise, the one that is really broken.
	Stage     Stage  `json:"stage,omitempty"`
	BlockedBy string `json:"blocked_by,omitempty"`
	// Expected and Got describe a failure.
	Expected string `json:"expected,omitempty"`
	Got      string `json:"got,omitempty"`
	// Reason explains any other outcome but a pass.
	Reason   string  `json:"reason,omitempty"`
	Timeline []Event `json:"timeline,omitempty"`
	// Steps are what a Ginkgo suite shows as By.
	Steps []string `json:"-"`
	// Unmodelled are the calls that the fakes lack, for which the check was skipped.
	Unmodelled []string `json:"unmodelled,omitempty"`
	// WhyFake, beside Unmodelled, says why --engine docker does not help.
	WhyFake string `json:"why_fake,omitempty"`
	// Stderr is the end of the adapters' log, less what passing checks print too.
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
