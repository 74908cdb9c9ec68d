package report

import (
	"cmp"
	"slices"
)

// Row is one line of a matrix: an area, a contract or a check, with a Cell for each report.
type Row struct {
	Name string
	// Statement is that of a contract, or of a check's contract.
	Statement string
	Cells     []Cell
	// Rows are an area's contracts, or a contract's checks.
	Rows []*Row
}

// Cell is the checks of a row that one report has or owes, as they were
// before any baseline. One that the report lacks has no outcome.
type Cell []Check

// Counts counts the cell's checks.
func (c Cell) Counts() Counts { return (&Report{Checks: c}).Counts() }

// Ran is the number of checks that ran.
func (c Cell) Ran() int { return count(c, func(c Check) bool { return c.Outcome.Ran() }) }

// Fails reports whether a check ran and did not pass.
func (c Cell) Fails() bool { return c.Counts().Passed() < c.Ran() }

// Unreached counts the checks that failed before their promise was judged.
func (c Cell) Unreached() int {
	return count(c, func(c Check) bool { return c.Outcome.Ran() && c.Unreached() })
}

// Ran reports whether the outcome is that of a check that was there, and not skipped.
func (o Outcome) Ran() bool { return o != "" && !o.Skipped() }

// Fails reports whether a check of the row ran somewhere and did not pass.
func (r *Row) Fails() bool { return slices.ContainsFunc(r.Cells, Cell.Fails) }

// Differs reports whether a check of the row has two outcomes where it ran.
func (r *Row) Differs() bool {
	seen := map[string]Outcome{}
	for _, c := range slices.Concat(r.Cells...) {
		if c.Outcome.Ran() {
			if seen[c.ID] = cmp.Or(seen[c.ID], c.Outcome); seen[c.ID] != c.Outcome {
				return true
			}
		}
	}
	return false
}

// Matrix is reports side by side. Its Rows are the areas, and its Cells the totals.
type Matrix struct {
	Row
	Reports []Part
}

// NewMatrix has the checks of all the reports, in the order of the ids in catalogue.
// owes is asked about a check that a report lacks.
func NewMatrix(reports []Part, catalogue []string, owes func(*Report, Check) bool) *Matrix {
	var all []Check
	results := map[string][]Check{}
	for i, r := range reports {
		for _, c := range r.Checks {
			if results[c.ID] == nil {
				results[c.ID], all = make([]Check, len(reports)), append(all, c)
			}
			results[c.ID][i] = c.WithoutBaseline()
		}
	}
	sortChecks(all, catalogue)
	m := &Matrix{Row{Name: "all", Cells: make([]Cell, len(reports))}, reports}
	for _, c := range all {
		area := m.child(c.Area, "")
		contract := area.child(c.Contract, c.Statement)
		check := contract.child(c.ID, c.Statement)
		for i, result := range results[c.ID] {
			if result.Outcome != "" || owes(reports[i].Report, c) {
				for _, row := range []*Row{&m.Row, area, contract, check} {
					row.Cells[i] = append(row.Cells[i], result)
				}
			}
		}
	}
	return m
}

func (r *Row) child(name, statement string) *Row {
	if i := slices.IndexFunc(r.Rows, func(row *Row) bool { return row.Name == name }); i >= 0 {
		return r.Rows[i]
	}
	r.Rows = append(r.Rows, &Row{Name: name, Statement: statement, Cells: make([]Cell, len(r.Cells))})
	return r.Rows[len(r.Rows)-1]
}

// Below returns the rows that are depth levels below this one.
func (r *Row) Below(depth int) (rows []*Row) {
	if depth == 0 {
		return []*Row{r}
	}
	for _, row := range r.Rows {
		rows = append(rows, row.Below(depth-1)...)
	}
	return rows
}
