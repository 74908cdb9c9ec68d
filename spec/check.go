// Package spec states the contracts of a Hermes sandbox as Ginkgo specs.
//
// The specs know an implementation only through a [Harness]. To run them, use
// the conformance package or the hermes-conformance command, which supply one.
package spec

import (
	"slices"
	"strings"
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
	// Since is the Revision that added the check.
	Since int
	// From is the first edition that makes the promise. Until, if set, is the
	// first that no longer does, and Successor the contract that replaces it.
	From, Until, Successor string
	Needs                  Needs

	body func(*world)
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
	EntryPoint, Tool, CloseWay, Feature string
	// Patience is how long a check that mostly waits may do so. The longest are
	// best started first.
	Patience time.Duration
}

// Checks returns the checks of revision 1. [Catalogue] has them all.
func Checks() []Check {
	return slices.DeleteFunc(Catalogue(), func(c Check) bool { return c.Since > 1 })
}

// Catalogue returns every check of every edition, area by area.
func Catalogue() []Check {
	var c catalogue
	for _, area := range []func(*catalogue){
		labelContracts,
		reuseContracts, reuseStateContracts, hardenedReuseContracts, networkReuseContracts,
		cleanupContracts, teardownContracts,
		reaperContracts,
		sessionContracts,
		configContracts, hardenedConfigContracts, noLauncherContract,
		containerContracts, environmentContracts, isolationContracts,
		execContracts,
		gateContracts, loginContracts, hardenedDashboardContracts,
		identityContracts, raceContracts, leakContracts, recoverContracts, secretContracts,
	} {
		area(&c)
	}
	return c.checks
}

// Register adds the check to the process's Ginkgo suite, as one spec that runs in h.
func (c Check) Register(h Harness) {
	It(c.ID, Label(c.Area, string(c.Level)), func(ctx SpecContext) {
		w := newWorld(ctx, h)
		c.body(w)
		w.finish()
	})
}

type catalogue struct{ checks []Check }

// contract is a promise to which checks are added.
type contract struct {
	catalogue *catalogue
	template  Check
}

// observed is the source of a contract that no document states.
const observed = "observed"

func manual(heading string) string { return "manual: " + heading }
func commit(hash string) string    { return "commit: " + hash }
func test(name string) string      { return "test: " + name }

func (c *catalogue) contract(id string, level Level, source, statement string) contract {
	area, _, _ := strings.Cut(id, ".")
	return contract{c, Check{
		Contract: id, Area: area, Level: level, Statement: statement, Source: source, Since: 1, From: firstEdition,
	}}
}

// needing returns the contract with further needs for the checks added to it.
func (c contract) needing(needs ...need) contract {
	for _, add := range needs {
		add(&c.template.Needs)
	}
	return c
}

// from dates the checks added to the contract: they are new in this revision of
// the suite, and hold from that edition on.
func (c contract) from(edition string) contract {
	c.template.Since = 2
	if editions := Editions(); slices.Index(editions, edition) > slices.Index(editions, c.template.From) {
		c.template.From = edition
	}
	return c
}

// until ends the checks added to the contract, at the edition that reversed the promise.
func (c contract) until(edition, successor string) contract {
	c.template.Until, c.template.Successor = edition, successor
	return c
}

// check adds the contract's only check.
func (c contract) check(body func(*world)) { c.add(c.template.Contract, body) }

// when adds the check of one case.
func (c contract) when(name string, body func(*world)) { c.add(c.template.Contract+"."+name, body) }

func (c contract) add(id string, body func(*world)) {
	check := c.template
	check.ID, check.body = id, body
	c.catalogue.checks = append(c.catalogue.checks, check)
}

type need func(*Needs)

func shell(n *Needs)       { n.Shell = true }
func fakeEngine(n *Needs)  { n.Fake = true }
func quotaEngine(n *Needs) { n.Fake, n.Quota = true, true }
func commandLine(n *Needs) { n.CLI = true }

func patience(wait time.Duration) need { return func(n *Needs) { n.Patience = wait } }

func entryPoint(name string) need { return func(n *Needs) { n.EntryPoint = name } }
func tool(name string) need       { return func(n *Needs) { n.Tool = name } }
func feature(name string) need    { return func(n *Needs) { n.Feature = name } }
func closeWay(name string) need   { return func(n *Needs) { n.CloseWay = name } }

// Areas returns the names of the areas of revision 1, in the order of the catalogue.
func Areas() []string {
	var areas []string
	for _, c := range Checks() {
		areas = append(areas, c.Area)
	}
	return slices.Compact(areas)
}
