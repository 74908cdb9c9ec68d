package runner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/dockerapi"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/spec"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// Features returns the optional features that a check needs.
func Features(c spec.Check) []string {
	return asFeatures(strings.Fields(c.Needs.Feature), []string{c.Needs.Tool, c.Needs.EntryPoint})
}

func asFeatures(features, toolsAndEntryPoints []string) []string {
	features = slices.Clone(features)
	for _, name := range toolsAndEntryPoints {
		if name == protocol.ToolCode || name == protocol.EntryTUI {
			features = append(features, name)
		}
	}
	slices.Sort(features)
	return slices.Compact(features)
}

func declaredFeatures(h protocol.Handshake) []string {
	return asFeatures(h.Features, slices.Concat(h.Tools, h.EntryPoints))
}

// withDeclaredWays leaves out the checks of ways to close that the implementation
// does not have. The contract is about those that it has, so these are not owed.
func withDeclaredWays(checks []spec.Check, h protocol.Handshake) []spec.Check {
	return slices.DeleteFunc(slices.Clone(checks), func(c spec.Check) bool {
		return c.Needs.CloseWay != "" && !slices.Contains(h.CloseWays, c.Needs.CloseWay)
	})
}

// skipped returns the result of a check that cannot run, or one with no outcome.
func skipped(c spec.Check, h protocol.Handshake, engine string) report.Check {
	features := declaredFeatures(h)
	notApplicable := func(optional bool, reason string) report.Check {
		return report.Check{Outcome: report.NotApplicable, Reason: reason, Optional: optional}
	}
	lacks := func(kind, name string) string {
		return fmt.Sprintf("the adapter does not declare the %s %q", kind, name)
	}
	for _, feature := range Features(c) {
		if !slices.Contains(features, feature) {
			return notApplicable(true, lacks("feature", feature))
		}
	}
	// A later revision must not take a claim from an adapter, or fail its
	// --require, by being the first to ask an area for a tool that it never had.
	later := c.Since > 1
	shellToOpen := h.NeedsShell && c.Area != "dashboard"
	switch {
	case c.NotJudged != "":
		return notApplicable(true, c.NotJudged)
	case !slices.Contains(h.Areas, c.Area):
		return notApplicable(false, lacks("area", c.Area))
	case c.Needs.CLI && h.Transport == protocol.TransportAPI:
		return notApplicable(true, "it is about the docker command, and the implementation uses the API")
	case !slices.Contains(slices.Concat(h.EntryPoints, features, []string{""}), c.Needs.EntryPoint):
		return notApplicable(later, lacks("entry point", c.Needs.EntryPoint))
	case !slices.Contains(slices.Concat(h.Tools, features, []string{""}), c.Needs.Tool):
		return notApplicable(later, lacks("tool", c.Needs.Tool))
	case c.Needs.Fake && shellToOpen:
		return notApplicable(later, "only the fake engine can stage it, and the implementation needs a shell to open")
	case engine == Fake && c.Needs.Shell:
		return report.Check{Outcome: report.NeedsDocker, Reason: "it runs commands, so it needs --engine docker"}
	case engine == Fake && shellToOpen:
		return report.Check{Outcome: report.NeedsDocker, Reason: "the implementation needs a shell to open"}
	}
	return report.Check{}
}

// explainFakes keeps a check that met a gap in the fakes from advising
// --engine docker where that would not help.
func explainFakes(done *report.Check, c spec.Check, daemon *dockerapi.Daemon) {
	switch {
	case len(done.Unmodelled) == 0:
		return
	case c.Needs.Fake:
		done.WhyFake = "the check runs on the fake engine in either mode"
	case daemon == nil:
		return
	case daemon.CLI == "":
		done.WhyFake = "the fake CLI stands in until Docker's own is on PATH"
	default:
		done.WhyFake = "podman is the fake CLI in either mode"
	}
	done.Reason += "; " + done.WhyFake
}

// owed counts the checks that a claim takes, by area and level.
func owed(checks []spec.Check, h protocol.Handshake) map[string]map[string]int {
	counts := map[string]map[string]int{}
	for _, c := range withDeclaredWays(checks, h) {
		if counts[c.Area] == nil {
			counts[c.Area] = map[string]int{}
		}
		if !skipped(c, h, Docker).Optional {
			counts[c.Area][string(c.Level)]++
		}
	}
	return counts
}

// addedAreas returns the areas that only a fork's checks have. No adapter has to
// declare them, since a suite without those checks would refuse the name.
func addedAreas(added []spec.Check) (areas []string) {
	builtIn := spec.Catalogue()
	for _, c := range added {
		if !slices.Contains(areas, c.Area) && !slices.ContainsFunc(builtIn, func(b spec.Check) bool { return b.Area == c.Area }) {
			areas = append(areas, c.Area)
		}
	}
	return areas
}
