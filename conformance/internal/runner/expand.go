package runner

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/spec"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// mayMatch says whether a glob could name one of the checks that c stands for.
func mayMatch(glob string, c spec.Check) bool {
	if _, err := path.Match(glob, ""); err != nil || !c.OpenWorld() {
		return false
	}
	literal, prefix := glob, c.ID+"."
	if i := strings.IndexAny(glob, `*?[\`); i >= 0 {
		literal = glob[:i]
	}
	return strings.HasPrefix(literal, prefix) || literal != glob && strings.HasPrefix(prefix, literal)
}

// expand replaces each chosen open-world check by those that the adapter's list
// calls for. Where there is no list the check stays, and running it shows why.
func (r *Run) expand(ctx context.Context, list func(context.Context, string, *spec.Inventory) error) {
	h, o := r.handshake, r.options
	features := declaredFeatures(h)
	declared := func(names []string, asFeature string) []string {
		if slices.Contains(features, asFeature) && !slices.Contains(names, asFeature) {
			return append(slices.Clone(names), asFeature)
		}
		return names
	}
	edition, _, _ := chooseEdition(o.Edition, h.Edition)
	var expanded []spec.Check
	for _, c := range o.Catalogue {
		cases := []spec.Check{c}
		if c.OpenWorld() && slices.Contains(IDs(r.Checks), c.ID) && skipped(c, h, o.Engine).Outcome == "" {
			listed := &spec.Inventory{
				Edition: edition, NeedsShell: h.NeedsShell,
				EntryPoints: declared(h.EntryPoints, protocol.EntryTUI), Tools: declared(h.Tools, protocol.ToolCode),
			}
			if list(ctx, c.Needs.Feature, listed) == nil && len(c.Expand(listed)) > 0 {
				cases = c.Expand(listed)
			}
		}
		expanded = append(expanded, cases...)
	}
	r.options.Catalogue = expanded
}

// HasEveryCase says whether a run expanded an open-world check, and left none of its cases out.
func HasEveryCase(r *report.Report, c spec.Check) bool {
	chosen := r.Selection
	return c.OpenWorld() && chosen.Shard == nil && !r.StoppedEarly &&
		(len(chosen.Only) == 0 || len(matching([]spec.Check{c}, chosen.Only...)) > 0) &&
		!slices.ContainsFunc(chosen.Skip, func(glob string) bool { return mayMatch(glob, c) }) &&
		slices.ContainsFunc(r.Checks, func(ran report.Check) bool { return ran.Contract == c.Contract && ran.ID != c.ID })
}

// CasesOf returns the planned checks that c stands for: itself, unless it was expanded.
func (r *Run) CasesOf(c spec.Check) []spec.Check {
	return slices.DeleteFunc(slices.Clone(r.Checks), func(planned spec.Check) bool {
		return planned.ID != c.ID && (!c.OpenWorld() || planned.Contract != c.Contract)
	})
}
