package main

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/stats"
)

// With scale times the load, work may take at most scaleLimit times as long.
const (
	scale      = 10
	scaleLimit = 12
)

// line is one kind of work, with each subject's times in milliseconds.
type line struct {
	title   string
	samples map[string][]float64
}

func newLine(title string) *line { return &line{title, map[string][]float64{}} }

func (l *line) add(subject string, took time.Duration) {
	l.samples[subject] = append(l.samples[subject], took.Seconds()*1000)
}

func (l *line) time(subject string, work func() error) error {
	began := time.Now()
	err := work()
	l.add(subject, time.Since(began))
	return err
}

// median is NaN for a subject that was not measured.
func (l *line) median(subject string) float64 { return stats.Median(l.samples[subject]) }

// goal is a bound on a figure, which is NaN if it was not measured.
type goal struct {
	title, unit  string
	value, bound float64
	floor        bool
}

func fasterThanHermes(l *line, factor float64) goal {
	return goal{l.title, "× faster than Hermes", l.median(hermes) / l.median(reference), factor, true}
}

func atMost(title string, value, bound float64, unit string) goal {
	return goal{title, unit, value, bound, false}
}

func scales(small, large *line) goal {
	return atMost(large.title, large.median(reference)/small.median(reference), scaleLimit, "× a tenth as many")
}

func (g goal) cells() string {
	wanted, met := "at most", g.value <= g.bound
	if g.floor {
		wanted, met = "at least", g.value >= g.bound
	}
	outcome := fmt.Sprintf("%.2f\tMISSED", g.value)
	if math.IsNaN(g.value) {
		outcome = "-\tneeds --hermes"
	} else if met {
		outcome = fmt.Sprintf("%.2f\tmet", g.value)
	}
	return fmt.Sprintf("%s\t%s %g%s\t%s", g.title, wanted, g.bound, g.unit, outcome)
}

type results struct {
	lines []*line
	suite []suiteRun
	goals []goal
}

// keep records a row unless err says that it went wrong, and returns err.
func (r *results) keep(err error, lines []*line, goals ...goal) error {
	if err == nil {
		r.lines, r.goals = append(r.lines, lines...), append(r.goals, goals...)
	}
	return err
}

func (r *results) print(w io.Writer) {
	printSuite(w, r.suite)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if len(r.lines) > 0 {
		fmt.Fprintln(table, "\nWork\tBy\tMedian, ms\tMiddle half\tSamples\t× reference")
	}
	for _, l := range r.lines {
		title := l.title
		// Sorted backwards, the reference comes first and a rival last.
		for _, name := range slices.Backward(slices.Sorted(maps.Keys(l.samples))) {
			samples := l.samples[name]
			fmt.Fprintf(table, "%s\t%s\t%.1f\t%.1f to %.1f\t%d\t%.2f\n", title, name, l.median(name),
				stats.Quantile(samples, 0.25), stats.Quantile(samples, 0.75), len(samples), l.median(name)/l.median(reference))
			title = ""
		}
	}
	if len(r.goals) > 0 {
		fmt.Fprintln(table, "\nWork\tGoal\tMeasured\tVerdict")
	}
	for _, g := range r.goals {
		fmt.Fprintln(table, g.cells())
	}
	_ = table.Flush()
}
