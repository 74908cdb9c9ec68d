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
	Checks         []Check
	Core, Hardened Level
	// Claim is the highest level that has checks and is met along with the level
	// below it, or "". Features are the optional ones that it includes.
	Claim    string
	Features []string
}

// Level is the result of an area's checks of one level.
type Level struct {
	// Size is the number of checks that are owed, selected or not.
	Size   int
	Counts Counts
}

// Areas returns the areas that the report has checks of, in their order.
func (r *Report) Areas() []Area {
	var areas []Area
	index := map[string]int{}
	for _, c := range r.Checks {
		if _, ok := index[c.Area]; !ok {
			index[c.Area], areas = len(areas), append(areas, Area{Name: c.Area})
		}
		areas[index[c.Area]].Checks = append(areas[index[c.Area]].Checks, c)
	}
	for i := range areas {
		a := &areas[i]
		var coreMet bool
		a.Core, coreMet = a.judge(Core, r.Suite.Catalogue[a.Name][Core], true)
		a.Hardened, _ = a.judge(Hardened, r.Suite.Catalogue[a.Name][Hardened], coreMet)
	}
	return areas
}

// judge counts the checks of a level, and raises the claim if all ran and passed.
func (a *Area) judge(level string, size int, belowMet bool) (l Level, met bool) {
	l = Level{size, Counts{}}
	features := a.Features
	for _, c := range a.Checks {
		if c.Level == level && !c.Optional {
			l.Counts[c.Outcome]++
			features = appendNew(features, c.Features...)
		}
	}
	if met = belowMet && l.Counts.Passed() == size && l.Counts.Total() == size; met && size > 0 {
		a.Claim, a.Features = level, slices.Sorted(slices.Values(features))
	}
	return l, met
}

// Claims maps each area that has a claim to its level.
func (r *Report) Claims() map[string]string {
	claims := map[string]string{}
	for _, area := range r.Areas() {
		if area.Claim != "" {
			claims[area.Name] = area.Claim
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
func Compare(reports []Part) (differences []Difference, total int) {
	outcomes := map[string][]Outcome{}
	for i, r := range reports {
		for _, c := range r.Checks {
			if outcomes[c.ID] == nil {
				outcomes[c.ID] = make([]Outcome, len(reports))
			}
			outcomes[c.ID][i] = c.WithoutBaseline().Outcome
		}
	}
	for _, id := range slices.Sorted(maps.Keys(outcomes)) {
		if row := outcomes[id]; slices.Min(row) != slices.Max(row) {
			differences = append(differences, Difference{id, row})
		}
	}
	return differences, len(outcomes)
}
