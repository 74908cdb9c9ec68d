package spec

import (
	"slices"
	"strings"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// MaxListed is the most settings, or routes, that an adapter may list.
const MaxListed = 5000

// Inventory is what an adapter says that its implementation has today. The
// open-world checks are made from it.
type Inventory struct {
	// Edition is that of the run.
	Edition            string
	EntryPoints, Tools []string
	NeedsShell         bool
	Settings           []protocol.Setting
	Routes             []protocol.Route
}

// OpenWorld reports whether the check stands for those that [Check.Expand] makes.
// It is run itself only when there is no inventory, to show why.
func (c Check) OpenWorld() bool { return c.cases != nil }

// Expand returns a check for each thing in the inventory that an open-world
// check is about. Any other check is returned as it is.
func (c Check) Expand(listed *Inventory) []Check {
	if !c.OpenWorld() {
		return []Check{c}
	}
	each := Contract{&Suite{ids: map[string]bool{}}, c}
	each.template.cases, each.template.Listed = nil, listed
	c.cases(each, listed)
	return slices.SortedFunc(slices.Values(each.suite.checks), func(a, b Check) int { return strings.Compare(a.ID, b.ID) })
}

// forEachListed adds an open-world check. list makes the requests that the
// inventory comes from, and cases adds the checks that it calls for.
func (c Contract) forEachListed(list func(*World), cases func(Contract, *Inventory)) {
	c.template.cases = cases
	c.Check(func(w *World) {
		list(w)
		panic("the adapter's list could not be used when the run began, and now it can")
	})
}

// notJudged adds a case that only says why it has no verdict.
func (c Contract) notJudged(name, reason string) {
	c.template.NotJudged = reason
	c.Case(name, func(*World) { panic(reason) })
}

// partOfID writes a name of the adapter's in the letters of an id.
func partOfID(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '_'
	}), "-")
}
