package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Part is a report to merge or compare, with its name for messages.
type Part struct {
	Name string
	*Report
}

// Merge joins all the shards of one run, one or more, with the checks in the order of the
// ids in catalogue. The report of a whole run, alone, is returned as it is.
func Merge(parts []Part, catalogue []string) (*Report, error) {
	if len(parts) == 1 && parts[0].Selection.Shard == nil {
		return parts[0].Report, nil
	}
	if err := checkShards(parts); err != nil {
		return nil, err
	}
	merged := *parts[0].Report
	merged.Selection.Shard, merged.Checks, merged.Problems = nil, nil, nil
	var seeds []int64
	var engines []string
	for _, p := range parts {
		merged.Checks = append(merged.Checks, p.Checks...)
		merged.Problems = appendNew(merged.Problems, p.Problems...)
		merged.StoppedEarly = merged.StoppedEarly || p.StoppedEarly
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
	if len(merged.Checks) != merged.Selection.Planned && !merged.StoppedEarly {
		return nil, fmt.Errorf("the shards hold %d checks, but %d were planned", len(merged.Checks), merged.Selection.Planned)
	}
	sortChecks(merged.Checks, catalogue)
	return &merged, nil
}

// sortChecks puts the cases of an open-world check in its place, and any others that the catalogue lacks last.
func sortChecks(checks []Check, catalogue []string) {
	rank := func(c Check) uint {
		return min(uint(slices.Index(catalogue, c.ID)), uint(slices.Index(catalogue, c.Contract)))
	}
	slices.SortFunc(checks, func(a, b Check) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.ID, b.ID)) })
}

// checkShards sorts the parts by shard, and refuses them unless they make up one run.
func checkShards(parts []Part) error {
	if i := slices.IndexFunc(parts, func(p Part) bool { return p.Selection.Shard == nil }); i >= 0 {
		return fmt.Errorf("%s is a whole run, not a shard", parts[i].Name)
	}
	slices.SortStableFunc(parts, func(a, b Part) int { return a.Selection.Shard.Index - b.Selection.Shard.Index })
	for i := range max(len(parts), parts[0].Selection.Shard.Count) {
		if i == len(parts) || parts[i].Selection.Shard.Index > i+1 {
			return fmt.Errorf("shard %d/%d is missing (%d given)", i+1, parts[0].Selection.Shard.Count, len(parts))
		}
		p, ours, theirs := parts[i], parts[0].traits(), parts[i].traits()
		for _, name := range slices.Sorted(maps.Keys(ours)) {
			if ours[name] != theirs[name] {
				return fmt.Errorf("%s and %s are not of one run: they differ in %s (%.200q and %.200q)", parts[0].Name, p.Name, name, ours[name], theirs[name])
			}
		}
		if shard := p.Selection.Shard; shard.Index <= i {
			return fmt.Errorf("shard %d/%d is repeated, in %s and %s", shard.Index, shard.Count, parts[i-1].Name, p.Name)
		}
	}
	return nil
}

// traits are what the shards of a run share. The engine's version is not one,
// because the machines of a CI pool are not upgraded all at once.
func (r *Report) traits() map[string]string {
	set := func(items []string) string { return strings.Join(slices.Sorted(slices.Values(items)), " ") }
	return map[string]string{
		"suite":                     fmt.Sprintf("%s %s, revision %d", r.Suite.Name, r.Suite.Version, r.Suite.Revision),
		"implementation":            r.Implementation.Name + " " + r.Implementation.Version,
		"declared areas":            set(r.Implementation.Areas),
		"commit":                    r.Implementation.Commit,
		"edition":                   r.Edition,
		"declared features":         set(r.Implementation.Features),
		"the rest of the handshake": fmt.Sprint(r.Implementation.Handshake),
		"--revision":                fmt.Sprint(r.Selection.Revision),
		"--require-feature":         set(r.Selection.RequireFeature),
		"engine":                    cmp.Or(r.Engine.Product, r.Engine.Name),
		"--level":                   r.Selection.Level,
		"--only":                    set(r.Selection.Only),
		"--skip":                    set(r.Selection.Skip),
		"--require":                 set(r.Selection.Require),
		"the suite's checks":        fmt.Sprint(r.Suite.Catalogue),
		"planned checks":            fmt.Sprint(r.Selection.Planned),
		"number of shards":          fmt.Sprint(r.Selection.Shard.Count),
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
