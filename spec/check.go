// Package spec states the contracts of a Hermes sandbox as Ginkgo specs.
//
// The specs know an implementation only through a [Harness]. To run them, use
// the conformance package or the hermes-conformance command, which supply one.
//
// The files named after an area hold its contracts. Those named vocab_ hold the
// words that contracts are written in, which begin at [World]. A fork writes its
// own in the exported ones: see [Catalogue].
package spec

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
)

// Revision counts the releases that added checks.
const Revision = 2

// Level says how much an implementation promises.
type Level string

// The levels. A hardened implementation also meets core.
const (
	Core     Level = "core"
	Hardened Level = "hardened"
)

// Check is one case of one contract.
type Check struct {
	// ID is Contract, followed by ".case" where the contract has several.
	ID       string
	Contract string
	Area     string
	Level    Level
	// Statement is the promise, and Source says where it was made.
	Statement string
	Source    string
	// Location is where the contract is written, as "folder/file.go:line".
	Location string
	// Since is the Revision that added the check.
	Since int
	// From is the first edition that makes the promise. Until, if set, is the
	// first that no longer does, and Successor the contract that replaces it.
	From, Until, Successor string
	Needs                  Needs
	// Shares, if set, names an observation that the check only reads. See [RegisterTogether].
	Shares string
	// Listed is the inventory that an open-world check was expanded by. NotJudged,
	// if set, says why something in that gets no verdict.
	Listed    *Inventory
	NotJudged string

	body  func(*World)
	cases func(Contract, *Inventory)
}

// Needs is what a check asks of the engine and of the implementation.
type Needs struct {
	// Shell is set when commands have to run, which takes a real daemon.
	Shell bool
	// Fake is set when the check gets the fake engine in either mode, and
	// Quota when that engine also accepts a disk size.
	Fake, Quota bool
	// CLI is set when the check is about the docker or podman command.
	CLI bool
	// EntryPoint, Tool, CloseWay and Feature must be declared in the handshake.
	// Feature may name several, with spaces between.
	EntryPoint, Tool, CloseWay, Feature string
	// Patience is how long a check that mostly waits may do so. The longest are
	// best started first.
	Patience time.Duration
}

// Checks returns the checks of revision 1. [Catalogue] has them all.
func Checks() []Check {
	return slices.DeleteFunc(Catalogue(), func(c Check) bool { return c.Since > 1 })
}

// Areas returns the names of the areas of revision 1, in the order of the catalogue.
func Areas() []string {
	var areas []string
	for _, c := range Checks() {
		areas = append(areas, c.Area)
	}
	return slices.Compact(areas)
}

// Register adds the check to the process's Ginkgo suite, as one spec that runs
// in h. If it fails, the spec's report has an entry whose value is the [Failure].
func (c Check) Register(h Harness) {
	It(c.ID, Label(c.Area, string(c.Level)), func(ctx SpecContext) {
		if failure := judge(ctx, h, c.body); failure != nil {
			AddReportEntry("failure", *failure, ReportEntryVisibilityNever)
			Fail(failure.String())
		}
	})
}
