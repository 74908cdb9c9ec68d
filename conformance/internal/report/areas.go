package report

import (
	"cmp"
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
	// below it, or "".
	Claim string
	// Standing is the claim with its terms, or else how near the area comes to one.
	Standing Standing
}

// Standing is what may be said of an area. It is zero where no check of its lowest level passed.
type Standing struct {
	// Level is the one claimed or, if Partial, the lowest that has checks.
	Level   string `json:"level"`
	Partial bool   `json:"partial"`
	// Passed and Of count the checks that Level takes, with those of the level below.
	Passed int `json:"passed"`
	Of     int `json:"of"`
	// Features are the optional ones among those checks.
	Features  []string `json:"features,omitempty"`
	Edition   string   `json:"edition"`
	Engine    string   `json:"engine"`
	Transport string   `json:"transport,omitempty"`
}

// Level is the result of an area's checks of one level.
type Level struct {
	// Size is the number of checks that are owed, selected or not.
	Size   int
	Counts Counts
}

// Owed is Size, also in a report whose catalogue lacks some of its checks.
func (l Level) Owed() int { return max(l.Size, l.Counts.Total()) }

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
		a.Standing = r.standing(a)
	}
	return areas
}

func (r *Report) standing(a *Area) Standing {
	s := Standing{
		Level: cmp.Or(a.Claim, Core), Partial: a.Claim == "", Passed: a.Core.Counts.Passed(), Of: a.Core.Owed(),
		Edition: r.JudgedEdition(), Engine: r.Engine.String(), Transport: r.Implementation.Handshake.Transport,
	}
	if a.Claim == Hardened || s.Of == 0 {
		s.Level, s.Passed, s.Of = Hardened, s.Passed+a.Hardened.Counts.Passed(), s.Of+a.Hardened.Owed()
	}
	if s.Passed == 0 {
		return Standing{}
	}
	for _, c := range a.Checks {
		if !c.Optional && (c.Level == Core || s.Level == Hardened) {
			s.Features = appendNew(s.Features, c.Features...)
		}
	}
	slices.Sort(s.Features)
	return s
}

// judge counts the checks of a level, and raises the claim if all ran and passed.
func (a *Area) judge(level string, size int, belowMet bool) (l Level, met bool) {
	l = Level{size, Counts{}}
	for _, c := range a.Checks {
		if c.Level == level && !c.Optional {
			l.Counts[c.Outcome]++
		}
	}
	if met = belowMet && l.Counts.Passed() == size && l.Counts.Total() == size; met && size > 0 {
		a.Claim = level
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
