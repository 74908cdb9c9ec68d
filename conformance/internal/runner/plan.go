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

	"github.com/agnivade/levenshtein"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

// Matches says whether a glob names the check, its contract or its area.
func Matches(glob string, c spec.Check) bool {
	return slices.ContainsFunc([]string{c.ID, c.Contract, c.Area}, func(name string) bool {
		matched, _ := path.Match(glob, name)
		return matched
	})
}

// Select returns the checks that the level, the globs, the revision and the
// edition leave: of every edition, if none is given. A glob that matches nothing
// is an error, since a typo would otherwise go unseen.
func Select(o Options) ([]spec.Check, error) {
	if err := o.completeSelection(); err != nil {
		return nil, err
	}
	for _, glob := range slices.Concat(o.Only, o.Skip) {
		if _, err := path.Match(glob, ""); err != nil {
			return nil, fmt.Errorf("%q is no glob: %w", glob, err)
		}
		if len(o.reached(glob)) == 0 && !o.MayLack {
			return nil, fmt.Errorf("%q matches no check, contract or area; %s", glob, suggest(glob, o.Catalogue))
		}
	}
	only, skip := IDs(o.reached(o.Only...)), IDs(matching(o.Catalogue, o.Skip...))
	chosen := slices.DeleteFunc(o.inScope(), func(c spec.Check) bool {
		return c.Level == spec.Hardened && o.Level == string(spec.Core) ||
			len(o.Only) > 0 && !slices.Contains(only, c.ID) || slices.Contains(skip, c.ID)
	})
	if len(chosen) == 0 && !o.MayLack {
		return nil, errors.New(cmp.Or(strings.Join(o.outOfScope(), "\n"),
			"the level and the filters leave no check; hermes-conformance list shows the level of each"))
	}
	return chosen, nil
}

// suggest names the id, or the beginning of one, that is nearest to a glob that matched nothing.
func suggest(glob string, checks []spec.Check) string {
	typed := strings.Trim(strings.ToLower(glob), "*.")
	best, least := "", 1+len(typed)/3
	for _, c := range checks {
		parts := strings.Split(c.ID, ".")
		for n := range parts {
			name := strings.Join(parts[:n+1], ".")
			if strings.HasSuffix(name, "."+typed) && least > 1 {
				best, least = name, 1
			} else if len(typed) < len(name)+least {
				if distance := levenshtein.ComputeDistance(typed, name); distance < least {
					best, least = name, distance
				}
			}
		}
	}
	if best == "" || strings.ContainsAny(glob, ", ") {
		return "hermes-conformance list shows them, and each needs a flag of its own"
	}
	return "did you mean " + best + "?"
}

// matching returns the checks that the globs name. One that names none may be the
// beginning of ids, up to a dot. So a whole id still means that check alone.
func matching(checks []spec.Check, globs ...string) (all []spec.Check) {
	for _, glob := range globs {
		if !slices.ContainsFunc(checks, func(c spec.Check) bool { return Matches(glob, c) }) {
			glob = strings.TrimSuffix(glob, ".") + ".*"
		}
		all = append(all, slices.DeleteFunc(slices.Clone(checks), func(c spec.Check) bool { return !Matches(glob, c) })...)
	}
	return all
}

// reached returns the checks that the globs name, and the open-world checks that
// may stand for more.
func (o Options) reached(globs ...string) []spec.Check {
	return append(matching(o.Catalogue, globs...), slices.DeleteFunc(slices.Clone(o.Catalogue), func(c spec.Check) bool {
		return !slices.ContainsFunc(globs, func(glob string) bool { return mayMatch(glob, c) })
	})...)
}

// inScope returns the checks of the revision and the edition.
func (o Options) inScope() []spec.Check {
	edition, _ := namedEdition(o.Edition)
	return slices.DeleteFunc(slices.Clone(o.Catalogue), func(c spec.Check) bool {
		return o.Revision > 0 && c.Since > o.Revision || edition != "" && !c.In(edition)
	})
}

// outOfScope explains each --only that matches no check of the revision and the edition.
func (o Options) outOfScope() (notices []string) {
	inScope := IDs(o.inScope())
	for _, glob := range o.Only {
		matched := o.reached(glob)
		if len(matched) == 0 || slices.ContainsFunc(matched, func(c spec.Check) bool { return slices.Contains(inScope, c.ID) }) {
			continue
		}
		c := matched[0]
		notice := fmt.Sprintf("--only %s matches no check of the edition %s: %s holds %s", glob, o.Edition, c.ID, Editions(c))
		if o.Revision > 0 && c.Since > o.Revision {
			notice = fmt.Sprintf("--only %s matches no check of revision %d: %s came with revision %d", glob, o.Revision, c.ID, c.Since)
		} else if c.Successor != "" {
			notice += ", and " + c.Successor + " succeeds it"
		}
		notices = append(notices, notice)
	}
	return notices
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

// shareOf gives a shard every Nth check, so that each has its share of the slow ones.
func shareOf(checks []spec.Check, shard *report.Shard) []spec.Check {
	if shard == nil {
		return checks
	}
	var share []spec.Check
	for i := shard.Index - 1; i < len(checks); i += shard.Count {
		share = append(share, checks[i])
	}
	return share
}

// startOrder returns the indexes of the checks in the seed's order. Those that mostly
// wait come early, longest first, each followed by a few that keep the cores busy meanwhile.
func startOrder(checks []spec.Check, seed int64) []int {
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

// IDs returns the ids of the checks.
func IDs(checks []spec.Check) []string {
	var ids []string
	for _, c := range checks {
		ids = append(ids, c.ID)
	}
	return ids
}
