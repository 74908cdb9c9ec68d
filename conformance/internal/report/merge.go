package report

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Part is a report to merge, with its name for messages.
type Part struct {
	Name string
	*Report
}

// Merge joins all the shards of one run, with the checks in the order of the
// ids in catalogue. The report of a whole run, alone, is returned as it is.
func Merge(parts []Part, catalogue []string) (*Report, error) {
	if len(parts) == 1 && parts[0].Selection.Shard == nil {
		return parts[0].Report, nil
	}
	parts, err := ordered(parts)
	if err != nil {
		return nil, err
	}
	merged := *parts[0].Report
	merged.Selection.Shard, merged.Checks, merged.Problems = nil, nil, nil
	var seeds []int64
	var engines []string
	for _, p := range parts {
		merged.Checks = append(merged.Checks, p.Checks...)
		merged.Problems = appendNew(merged.Problems, p.Problems...)
		merged.Seconds = max(merged.Seconds, p.Seconds)
		if p.Started.Before(merged.Started) {
			merged.Started = p.Started
		}
		seeds = append(seeds, p.Seed)
		engines = appendNew(engines, p.Engine.Version)
	}
	merged.Engine.Version = strings.Join(engines, ", ")
	if slices.Min(seeds) != slices.Max(seeds) {
		merged.ShardSeeds = seeds
	}
	if err := merged.validate(); err != nil {
		return nil, fmt.Errorf("the shards overlap: %w", err)
	}
	if len(merged.Checks) != merged.Selection.Planned {
		return nil, fmt.Errorf("the shards hold %d checks, but %d were planned", len(merged.Checks), merged.Selection.Planned)
	}
	sortChecks(merged.Checks, catalogue)
	return &merged, nil
}

// ordered sorts the parts by shard, once it knows that they make up one run.
func ordered(parts []Part) ([]Part, error) {
	if len(parts) == 0 {
		return nil, errors.New("there is no report to merge")
	}
	byIndex := map[int]Part{}
	for _, p := range parts {
		shard := p.Selection.Shard
		if shard == nil {
			return nil, fmt.Errorf("%s is a whole run, not a shard", p.Name)
		}
		if err := sameRun(parts[0], p); err != nil {
			return nil, err
		}
		if other, ok := byIndex[shard.Index]; ok {
			return nil, fmt.Errorf("shard %d/%d is repeated, in %s and %s", shard.Index, shard.Count, other.Name, p.Name)
		}
		byIndex[shard.Index] = p
	}
	var sorted []Part
	for i, count := 1, parts[0].Selection.Shard.Count; i <= count; i++ {
		p, ok := byIndex[i]
		if !ok {
			return nil, fmt.Errorf("shard %d/%d is missing (%d given)", i, count, len(parts))
		}
		sorted = append(sorted, p)
	}
	return sorted, nil
}

func sameRun(a, b Part) error {
	ours, theirs := a.traits(), b.traits()
	for _, name := range slices.Sorted(maps.Keys(ours)) {
		if ours[name] != theirs[name] {
			return fmt.Errorf("%s and %s are not of one run: they differ in %s (%q and %q)", a.Name, b.Name, name, ours[name], theirs[name])
		}
	}
	if !maps.EqualFunc(a.Suite.Catalogue, b.Suite.Catalogue, maps.Equal) {
		return fmt.Errorf("%s and %s are not of one run: their suites have different checks", a.Name, b.Name)
	}
	return nil
}

// traits are what the shards of a run share. The engine's version is not one,
// because the machines of a CI pool are not upgraded all at once.
func (r *Report) traits() map[string]string {
	set := func(items []string) string { return strings.Join(slices.Sorted(slices.Values(items)), " ") }
	return map[string]string{
		"suite":             fmt.Sprintf("%s %s, revision %d", r.Suite.Name, r.Suite.Version, r.Suite.Revision),
		"implementation":    r.Implementation.Name + " " + r.Implementation.Version,
		"declared areas":    set(r.Implementation.Areas),
		"commit":            r.Implementation.Commit,
		"edition":           r.Edition,
		"declared features": set(r.Implementation.Features),
		"--revision":        fmt.Sprint(r.Selection.Revision),
		"--require-feature": set(r.Selection.RequireFeature),
		"engine":            r.Engine.Name,
		"--level":           r.Selection.Level,
		"--only":            set(r.Selection.Only),
		"--skip":            set(r.Selection.Skip),
		"--require":         set(r.Selection.Require),
		"planned checks":    fmt.Sprint(r.Selection.Planned),
		"number of shards":  fmt.Sprint(r.Selection.Shard.Count),
	}
}

func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// sortChecks puts last, by id, the checks that the catalogue lacks.
func sortChecks(checks []Check, catalogue []string) {
	rank := map[string]int{}
	for i, id := range catalogue {
		rank[id] = i - len(catalogue)
	}
	slices.SortFunc(checks, func(a, b Check) int {
		return cmp.Or(cmp.Compare(rank[a.ID], rank[b.ID]), cmp.Compare(a.ID, b.ID))
	})
}
