package spec

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// revision1 lists the ids of that revision. Any other is of the current one.
//
//go:embed revision-1.txt
var revision1 string

// Catalogue returns every check of every edition, area by area, followed by
// those that the given functions add.
func Catalogue(more ...func(*Suite)) []Check {
	s := &Suite{slices.Clone(builtIn().checks), maps.Clone(builtIn().ids)}
	for _, define := range more {
		define(s)
	}
	return s.checks
}

// builtIn is defined once, since every handshake asks for the areas.
var builtIn = sync.OnceValue(defineBuiltIn)

func defineBuiltIn() *Suite {
	s := &Suite{ids: map[string]bool{}}
	for _, define := range []func(*Suite){
		labelContracts,
		egressLabelContracts,

		reuseContracts,
		reuseMatchingContracts,
		reuseSharingContracts,
		reuseStateContracts,
		hardenedReuseContracts,
		changedSettingContracts,
		egressReuseContracts,

		cleanupContracts,
		teardownContracts,

		reaperContracts,
		sweepContracts,

		sessionContracts,

		configContracts,
		configSetContracts,
		configCommandContracts,
		configFileContracts,
		gatewayConfigContracts,
		managedConfigContracts,
		hardenedConfigContracts,
		parityContracts,

		containerContracts,
		mountContracts,
		environmentContracts,
		imageContracts,
		appliedContracts,
		scratchContracts,
		missingLimitContracts,
		hostFolderContracts,
		degradedContracts,
		homeContracts,
		egressContracts,

		execContracts,
		hardenedExecContracts,
		bashContracts,
		savedStateContracts,
		directoryContracts,
		jobContracts,
		limitContracts,
		variableContracts,

		gateContracts,
		routeParityContracts,
		modeContracts,
		loginContracts,
		hardenedGateContracts,
		hardenedLoginContracts,
		providerContracts,
		oidcContracts,
		renewalContracts,
		passwordContracts,
		addressContracts,
		nativeLoginContracts,
		dashboardTokenContracts,
		webSocketContracts,
		dashboardExtraContracts,

		identityContracts,
		raceContracts,
		leakContracts,
		recoverContracts,
		replacementContracts,

		privateStateContracts,
		profileSecretContracts,
		secretContracts,
		skillSecretContracts,
		errorSecretContracts,
	} {
		define(s)
	}
	released := strings.Fields(revision1)
	for i, c := range s.checks {
		if _, found := slices.BinarySearch(released, c.ID); !found {
			s.checks[i].Since = Revision
		}
	}
	return s
}

// Suite collects contracts. A mistake in one, such as a repeated id, is a panic
// that names its line.
type Suite struct {
	checks []Check
	ids    map[string]bool
}

// Contract is a promise, to which Check and Case add checks. Its other methods
// return a changed copy, so they apply to the checks added through that.
type Contract struct {
	suite    *Suite
	template Check
}

// observed is the source of a contract that no document states.
const observed = "observed"

func manual(heading string) string { return "manual: " + heading }
func commit(hash string) string    { return "commit: " + hash }
func test(name string) string      { return "test: " + name }

// Contract states a promise. Its id is "area.name", and source says where the promise was made.
func (s *Suite) Contract(id string, level Level, source, statement string) Contract {
	area, _, _ := strings.Cut(id, ".")
	_, file, line, _ := runtime.Caller(1)
	c := Contract{s, Check{
		Contract: id, Area: area, Level: level, Statement: statement, Source: source,
		Location: location(file, line), Since: 1, From: firstEdition,
		// No dashboard needs a real container.
		Needs: Needs{Fake: area == "dashboard"},
	}}
	c.require(strings.Count(id, ".") == 1, "a contract's id is area.name")
	c.require(level == Core || level == Hardened, "the level is Core or Hardened")
	return c
}

func (c Contract) require(holds bool, rule string) {
	if !holds {
		panic(fmt.Sprintf("%s: %s: %s", c.template.Location, cmp.Or(c.template.ID, c.template.Contract), rule))
	}
}

func (c Contract) rank(edition string) int {
	rank := slices.Index(Editions(), edition)
	c.require(rank >= 0, edition+" is not among spec.Editions()")
	return rank
}

// From leaves the checks out of the editions before this one.
func (c Contract) From(edition string) Contract {
	if edition != "" && c.rank(edition) > c.rank(c.template.From) {
		c.template.From = edition
	}
	return c
}

// Until ends the checks at the edition that reversed the promise, and names the
// contract that states the new one.
func (c Contract) Until(edition, successor string) Contract {
	c.require(c.rank(edition) > c.rank(c.template.From), "Until comes after From")
	c.template.Until, c.template.Successor = edition, successor
	return c
}

// Needing adds to the needs of the checks.
func (c Contract) Needing(more Needs) Contract {
	n := c.template.Needs
	c.template.Needs = Needs{
		Shell: n.Shell || more.Shell, Fake: n.Fake || more.Fake || more.Quota, Quota: n.Quota || more.Quota, CLI: n.CLI || more.CLI,
		EntryPoint: cmp.Or(more.EntryPoint, n.EntryPoint), Tool: cmp.Or(more.Tool, n.Tool),
		CloseWay: cmp.Or(more.CloseWay, n.CloseWay), Feature: strings.TrimSpace(n.Feature + " " + more.Feature),
		Patience: max(n.Patience, more.Patience),
	}
	return c
}

// Check adds the contract's only check.
func (c Contract) Check(body func(*World)) { c.add(c.template.Contract, body) }

// Case adds the check of one case.
func (c Contract) Case(name string, body func(*World)) { c.add(c.template.Contract+"."+name, body) }

func (c Contract) add(id string, body func(*World)) {
	c.template.ID, c.template.body = id, body
	c.require(strings.Trim(id, "abcdefghijklmnopqrstuvwxyz0123456789._-") == "", "an id has only a-z, 0-9, dots, dashes and underscores")
	c.require(!c.suite.ids[id], "another check has this id")
	c.suite.ids[id] = true
	c.suite.checks = append(c.suite.checks, c.template)
}
