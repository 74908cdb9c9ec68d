package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"
)

// A counter is a row of the report.
type counter string

// What must not happen.
const (
	lost       counter = "lost files"
	duplicated counter = "duplicate containers"
	leaked     counter = "leaked containers"
	stuck      counter = "stuck requests"
	repeated   counter = "repeated commands"
	wrong      counter = "wrong results"
	failed     counter = "unprovoked errors"
)

// What must happen for a run to mean something.
const (
	writes      counter = "acknowledged writes"
	reads       counter = "files read back"
	timeouts    counter = "commands timed out"
	closes      counter = "persist-mode closes"
	teardowns   counter = "opt-out closes"
	kills       counter = "agents killed"
	restarts    counter = "daemon restarts"
	interrupted counter = "requests interrupted"
	recovered   counter = "tasks working after the last restart"
)

// container is a row of the daemon's listing.
type container struct {
	id, task, state string
	optOut          bool
}

// ledger is the soak's own record of what was promised and what was seen.
type ledger struct {
	mu   sync.Mutex
	work map[counter]int
	// violations maps each culprit to its evidence, so that one seen twice counts once.
	violations map[counter]map[string]string
	files      map[string][]string // The acknowledged paths, by task.
	persisted  map[string]string   // The first persist-mode container, by task.
	tornDown   map[string]bool     // Opt-out containers whose close was undisturbed.
	working    map[string]bool     // Tasks with a write since the last outage.
	usage      map[int][]usage     // By agent.
	down       bool
	lastOutage time.Time // When it ended.
}

func newLedger() *ledger {
	return &ledger{
		work: map[counter]int{}, violations: map[counter]map[string]string{}, files: map[string][]string{},
		persisted: map[string]string{}, tornDown: map[string]bool{}, working: map[string]bool{}, usage: map[int][]usage{},
	}
}

func (l *ledger) update(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
}

func (l *ledger) count(c counter) { l.update(func() { l.work[c]++ }) }

func (l *ledger) violate(c counter, culprit, format string, args ...any) {
	l.update(func() {
		if l.violations[c] == nil {
			l.violations[c] = map[string]string{}
		}
		if _, known := l.violations[c][culprit]; !known {
			l.violations[c][culprit] = fmt.Sprintf(format, args...)
		}
	})
}

func (l *ledger) beginOutage() { l.update(func() { l.down = true }) }

func (l *ledger) endOutage(now time.Time) {
	l.update(func() { l.down, l.lastOutage, l.working = false, now, map[string]bool{} })
	l.count(restarts)
}

// outageSince reports whether the daemon has been away at any time since then.
func (l *ledger) outageSince(then time.Time) (away bool) {
	l.update(func() { away = l.down || l.lastOutage.After(then) })
	return away
}

func (l *ledger) acknowledge(task, path string) {
	l.update(func() { l.files[task], l.working[task] = append(l.files[task], path), true })
	l.count(writes)
}

// anyFile picks one of the task's acknowledged files, or "" if there is none.
func (l *ledger) anyFile(task string, random *rand.Rand) (path string) {
	draw := random.Int()
	l.update(func() {
		if files := l.files[task]; len(files) > 0 {
			path = files[draw%len(files)]
		}
	})
	return path
}

// census holds each task to one persist-mode container for the whole run, as
// nothing in a soak removes one.
func (l *ledger) census(listing []container) {
	for _, c := range slices.Backward(listing) { // Oldest first.
		if c.optOut {
			continue
		}
		var first string
		l.update(func() {
			if l.persisted[c.task] == "" {
				l.persisted[c.task] = c.id
			}
			first = l.persisted[c.task]
		})
		if c.id != first {
			l.violate(duplicated, c.id, "%s already had %s", c.task, first)
		}
	}
}

// checkLeaks judges the opt-out containers once every agent has ended. Before
// the sweep only those of a kill or an outage may remain, and after it none.
func (l *ledger) checkLeaks(listing []container, swept bool) {
	for _, c := range listing {
		switch {
		case l.tornDown[c.id]:
			l.violate(leaked, c.id, "is %s after its close", c.state)
		case c.optOut && swept:
			l.violate(leaked, c.id, "is %s after its owner's end and a sweep", c.state)
		}
	}
}

// checkFiles compares the acknowledged files with lines of PATH:CONTENT.
func (l *ledger) checkFiles(task, found string) {
	present := map[string]bool{}
	for line := range strings.FieldsSeq(found) {
		present[line] = true
	}
	for _, path := range l.files[task] {
		if !present[path+":"+content(path)] {
			l.violate(lost, path, "missing or changed in %s at the end", task)
		}
	}
}

// checkJournal takes the ids that commands appended as they began.
func (l *ledger) checkJournal(journal string) {
	began := map[string]bool{}
	for id := range strings.FieldsSeq(journal) {
		if began[id] {
			l.violate(repeated, id, "began more than once")
		}
		began[id] = true
	}
}
