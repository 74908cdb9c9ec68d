package report

import (
	"maps"
	"slices"
)

// The levels. Hardened includes core.
const (
	Core     = "core"
	Hardened = "hardened"
)

// Area is the verdict on one area of the suite.
type Area struct {
	Name           string
	Core, Hardened Level
}

// Level is the result of an area's checks of one level.
type Level struct {
	// Size is the number of checks that are owed, selected or not.
	Size   int
	Counts Counts
	// Features are the optional features that its checks covered.
	Features []string
}

// Met reports whether every check of the level ran and passed.
func (l Level) Met() bool { return l.Counts.Passed() == l.Size && l.Counts.Total() == l.Size }

// Claim is the highest level of the area that has checks and is met along with
// the level below it, or "".
func (a Area) Claim() string {
	switch {
	case a.Core.Met() && a.Hardened.Met() && a.Hardened.Size > 0:
		return Hardened
	case a.Core.Met() && a.Core.Size > 0:
		return Core
	}
	return ""
}

// ClaimedFeatures are the optional features that the area's claim includes.
func (a Area) ClaimedFeatures() (features []string) {
	switch a.Claim() {
	case Hardened:
		features = appendNew(features, a.Hardened.Features...)
		fallthrough
	case Core:
		features = appendNew(features, a.Core.Features...)
	}
	slices.Sort(features)
	return features
}

// Areas returns the areas that the report has checks of, in their order.
func (r *Report) Areas() []Area {
	var areas []Area
	index := map[string]int{}
	for _, c := range r.Checks {
		if _, ok := index[c.Area]; !ok {
			index[c.Area] = len(areas)
			sizes := r.Suite.Catalogue[c.Area]
			areas = append(areas, Area{c.Area, Level{Size: sizes[Core], Counts: Counts{}}, Level{Size: sizes[Hardened], Counts: Counts{}}})
		}
		level := &areas[index[c.Area]].Core
		if c.Level == Hardened {
			level = &areas[index[c.Area]].Hardened
		}
		if !c.Optional {
			level.Counts[c.Outcome]++
			level.Features = appendNew(level.Features, c.Features...)
		}
	}
	return areas
}

// Claims maps each area that has a claim to its level.
func (r *Report) Claims() map[string]string {
	claims := map[string]string{}
	for _, area := range r.Areas() {
		if level := area.Claim(); level != "" {
			claims[area.Name] = level
		}
	}
	return claims
}

// Difference is a check whose outcome is not the same in all reports.
type Difference struct {
	ID string
	// Outcomes has one per report: "" where the report lacks the check.
	Outcomes []Outcome
}

// Compare returns the differences by id, and the number of ids in all. It
// looks through baselines: a known failure equals the same failure unlisted.
func Compare(reports []*Report) (differences []Difference, total int) {
	outcomes := map[string][]Outcome{}
	for i, r := range reports {
		for _, c := range r.Checks {
			if outcomes[c.ID] == nil {
				outcomes[c.ID] = make([]Outcome, len(reports))
			}
			outcomes[c.ID][i] = c.Unjudged().Outcome
		}
	}
	for _, id := range slices.Sorted(maps.Keys(outcomes)) {
		if row := outcomes[id]; slices.Min(row) != slices.Max(row) {
			differences = append(differences, Difference{id, row})
		}
	}
	return differences, len(outcomes)
}
