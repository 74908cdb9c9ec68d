package main

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"text/tabwriter"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/stats"
)

// The limits on growth leave room for the idle shells that a sandbox keeps.
const (
	goroutineLimit  = 20
	descriptorLimit = 16
	memoryLimitKiB  = 2048
	// leastSamples of each steady agent's usage give a growth.
	leastSamples = 8
	// mostEvidence is how many culprits are shown for a counter.
	mostEvidence = 5
)

// row is a figure and the range in which it must lie.
type row struct {
	name        string
	value       float64
	least, most float64
	evidence    []string
}

func (r row) verdict() string {
	switch {
	case r.value > r.most:
		return "VIOLATED"
	case r.value < r.least:
		return "TOO LITTLE"
	}
	return "ok"
}

func (r row) bound() string {
	switch {
	case !math.IsInf(r.most, 1):
		return fmt.Sprint("at most ", r.most)
	case r.least > 0:
		return fmt.Sprint("at least ", r.least)
	}
	return "any"
}

type report []row

// report needs the ledger to itself.
func (l *ledger) report() (r report) {
	for _, c := range []counter{lost, duplicated, leaked, stuck, repeated, wrong, failed} {
		var evidence []string
		for _, culprit := range slices.Sorted(maps.Keys(l.violations[c])) {
			evidence = append(evidence, culprit+": "+l.violations[c][culprit])
		}
		r = append(r, row{name: string(c), value: float64(len(evidence)), evidence: evidence})
	}
	samples := math.MaxInt
	for agent := range agents {
		if roleOf(agent).steady {
			samples = min(samples, len(l.usage[agent]))
		}
	}
	floor := func(c counter, value int, least float64) row {
		return row{name: string(c), value: float64(value), least: least, most: math.Inf(1)}
	}
	return append(r,
		l.growth("growth of goroutines", goroutineLimit, func(u usage) float64 { return u.Goroutines }),
		l.growth("growth of descriptors", descriptorLimit, func(u usage) float64 { return u.Descriptors }),
		l.growth("growth of memory, KiB", memoryLimitKiB, func(u usage) float64 { return u.MemoryKiB }),
		floor(writes, l.work[writes], 200),
		floor(reads, l.work[reads], 50),
		floor(timeouts, l.work[timeouts], 1),
		floor(closes, l.work[closes], 1),
		floor(teardowns, l.work[teardowns], 1),
		floor(kills, l.work[kills], 5),
		floor(restarts, l.work[restarts], 1),
		floor(interrupted, l.work[interrupted], 1),
		floor(recovered, len(l.working), tasks),
		floor("usage samples of each steady agent", samples, leastSamples),
	)
}

// growth is that of the agent which grew most.
func (l *ledger) growth(name string, limit float64, figure func(usage) float64) row {
	r := row{name: name, most: limit}
	for _, samples := range l.usage {
		var series []float64
		for _, u := range samples {
			series = append(series, figure(u))
		}
		r.value = max(r.value, math.Ceil(stats.Growth(series)))
	}
	return r
}

func (r report) passed() bool {
	return !slices.ContainsFunc(r, func(r row) bool { return r.verdict() != "ok" })
}

func (r report) print(w io.Writer) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nCounter\tSeen\tAllowed\tVerdict")
	for _, row := range r {
		fmt.Fprintf(table, "%s\t%.0f\t%s\t%s\n", row.name, row.value, row.bound(), row.verdict())
	}
	_ = table.Flush()
	fmt.Fprintln(w)
	for _, row := range r {
		for _, evidence := range row.evidence[:min(len(row.evidence), mostEvidence)] {
			fmt.Fprintf(w, "%s: %s\n", row.name, evidence)
		}
	}
	if r.passed() {
		fmt.Fprintln(w, "PASS")
	} else {
		fmt.Fprintln(w, "FAIL")
	}
}
