package runner

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/spec"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// Matches says whether a glob names the check, its contract or its area.
func Matches(glob string, c spec.Check) bool {
	return slices.ContainsFunc([]string{c.ID, c.Contract, c.Area}, func(name string) bool {
		matched, _ := path.Match(glob, name)
		return matched
	})
}

// Select returns the checks of a level that the globs leave. A glob that
// matches nothing is an error, since a typo would otherwise go unseen.
func Select(level string, only, skip []string) ([]spec.Check, error) {
	if level != string(spec.Core) && level != string(spec.Hardened) {
		return nil, fmt.Errorf("the level is %s or %s, not %q", spec.Core, spec.Hardened, level)
	}
	all := spec.Checks()
	for _, glob := range slices.Concat(only, skip) {
		if _, err := path.Match(glob, ""); err != nil {
			return nil, fmt.Errorf("%q is no glob: %w", glob, err)
		}
		if !slices.ContainsFunc(all, func(c spec.Check) bool { return Matches(glob, c) }) {
			return nil, fmt.Errorf("%q matches no check, contract or area; hermes-conformance list shows them, and each needs a flag of its own", glob)
		}
	}
	chosen := slices.DeleteFunc(all, func(c spec.Check) bool {
		named := func(glob string) bool { return Matches(glob, c) }
		return c.Level == spec.Hardened && level == string(spec.Core) ||
			len(only) > 0 && !slices.ContainsFunc(only, named) || slices.ContainsFunc(skip, named)
	})
	if len(chosen) == 0 {
		return nil, errors.New("the level and the filters leave no check; hermes-conformance list shows the level of each")
	}
	return chosen, nil
}

// ParseShard reads "I/N".
func ParseShard(text string) (*report.Shard, error) {
	first, second, _ := strings.Cut(text, "/")
	index, errIndex := strconv.Atoi(first)
	count, errCount := strconv.Atoi(second)
	if errIndex != nil || errCount != nil || index < 1 || index > count {
		return nil, fmt.Errorf("a shard is I/N with I from 1 to N, such as 2/3, not %q", text)
	}
	return &report.Shard{Index: index, Count: count}, nil
}

// deal gives a shard every Nth check, so that each has its share of the slow ones.
func deal(checks []spec.Check, shard *report.Shard) []spec.Check {
	if shard == nil {
		return checks
	}
	var hand []spec.Check
	for i := shard.Index - 1; i < len(checks); i += shard.Count {
		hand = append(hand, checks[i])
	}
	return hand
}

// order returns the indexes of the checks in the seed's order. Those that mostly
// wait come early, longest first, each followed by a few that keep the cores busy meanwhile.
func order(checks []spec.Check, seed int64) []int {
	var patient, busy []int
	for _, i := range rand.New(rand.NewPCG(uint64(seed), 0)).Perm(len(checks)) {
		if checks[i].Needs.Patience > 0 {
			patient = append(patient, i)
		} else {
			busy = append(busy, i)
		}
	}
	slices.SortStableFunc(patient, func(a, b int) int { return cmp.Compare(checks[b].Needs.Patience, checks[a].Needs.Patience) })
	var all []int
	for place, i := range patient {
		n := min(len(busy), place)
		all, busy = append(append(all, i), busy[:n]...), busy[n:]
	}
	return append(all, busy...)
}

// declared leaves out the checks of ways to close that the implementation does
// not have. The contract is about those that it has, so these are not owed.
func declared(checks []spec.Check, h protocol.Handshake) []spec.Check {
	return slices.DeleteFunc(slices.Clone(checks), func(c spec.Check) bool {
		return c.Needs.CloseWay != "" && !slices.Contains(h.CloseWays, c.Needs.CloseWay)
	})
}

// excuse says why a check cannot run, or returns no outcome.
func excuse(c spec.Check, h protocol.Handshake, engine string) (report.Outcome, string) {
	for _, need := range []struct {
		kind, name string
		declared   []string
	}{
		{"area", c.Area, h.Areas},
		{"entry point", c.Needs.EntryPoint, h.EntryPoints},
		{"tool", c.Needs.Tool, h.Tools},
	} {
		if need.name != "" && !slices.Contains(need.declared, need.name) {
			return report.NotApplicable, fmt.Sprintf("the adapter does not declare the %s %q", need.kind, need.name)
		}
	}
	shellToOpen := h.NeedsShell && c.Area != "dashboard"
	switch {
	case c.Needs.CLI && h.Transport == protocol.TransportAPI:
		return report.NotApplicable, "it is about the docker command, and the implementation uses the API"
	case c.Needs.Fake && shellToOpen:
		return report.NotApplicable, "only the fake engine can stage it, and the implementation needs a shell to open"
	case engine == Fake && c.Needs.Shell:
		return report.NeedsDocker, "it runs commands, so it needs --engine docker"
	case engine == Fake && shellToOpen:
		return report.NeedsDocker, "the implementation needs a shell to open"
	default:
		return "", ""
	}
}

// IDs returns the id of every check of the suite.
func IDs() []string {
	var ids []string
	for _, c := range spec.Checks() {
		ids = append(ids, c.ID)
	}
	return ids
}

func sizes(checks []spec.Check) map[string]map[string]int {
	counts := map[string]map[string]int{}
	for _, c := range checks {
		if counts[c.Area] == nil {
			counts[c.Area] = map[string]int{}
		}
		counts[c.Area][string(c.Level)]++
	}
	return counts
}
