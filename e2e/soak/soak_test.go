package main

import (
	"context"
	"errors"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/adapter"
)

func TestSoak(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Soak")
}

// soundLedger is that of a run that did just enough work, and no harm.
func soundLedger() *ledger {
	l := newLedger()
	l.work = map[counter]int{writes: 196, reads: 50, timeouts: 1, closes: 1, teardowns: 1, kills: 5, restarts: 1, interrupted: 1}
	for n := range tasks {
		l.acknowledge(taskName(n), "/opt/files/a")
	}
	for n := range agents {
		if roleOf(n).steady {
			l.usage[n] = make([]usage, leastSamples)
		}
	}
	return l
}

func complaints(l *ledger) (names []string) {
	for _, r := range l.report() {
		if r.verdict() != "ok" {
			names = append(names, r.name)
		}
	}
	return names
}

func grow(u usage) func(*ledger) {
	return func(l *ledger) { l.usage[0] = append(l.usage[0], u, u) }
}

var _ = Describe("the verdict", func() {
	It("passes a sound run", func() {
		l := soundLedger()
		listing := []container{{"p", "task-0", "exited", true}, {"b", "task-1", "running", false}, {"a", "task-0", "running", false}}
		l.census(listing)
		l.census(listing)
		l.checkLeaks(listing, false)
		l.checkLeaks(listing[1:], true)
		l.checkFiles("task-0", "/opt/files/unacknowledged:\n/opt/files/a:a\n")
		l.checkJournal("a\nb\n")
		grow(usage{goroutineLimit, descriptorLimit, memoryLimitKiB})(l)
		Expect(complaints(l)).To(BeEmpty())
		Expect(l.report().passed()).To(BeTrue())
	})

	DescribeTable("fails on", func(harm func(*ledger), name any) {
		l := soundLedger()
		harm(l)
		Expect(complaints(l)).To(ConsistOf(BeEquivalentTo(name)))
		Expect(l.report().passed()).To(BeFalse())
	},
		Entry("a missing file", func(l *ledger) { l.checkFiles("task-0", "") }, lost),
		Entry("an emptied file", func(l *ledger) { l.checkFiles("task-0", "/opt/files/a:") }, lost),
		Entry("two containers", func(l *ledger) { l.census([]container{{id: "a", task: "t"}, {id: "b", task: "t"}}) }, duplicated),
		Entry("a replaced container", func(l *ledger) {
			l.census([]container{{id: "a", task: "t"}})
			l.census([]container{{id: "b", task: "t"}})
		}, duplicated),
		Entry("a container that outlives its close", func(l *ledger) {
			l.tornDown["a"] = true
			l.checkLeaks([]container{{id: "a", optOut: true}}, false)
		}, leaked),
		Entry("one that outlives the sweep", func(l *ledger) { l.checkLeaks([]container{{id: "a", optOut: true}}, true) }, leaked),
		Entry("a command that began twice", func(l *ledger) { l.checkJournal("a\nb\na\n") }, repeated),
		Entry("more goroutines", grow(usage{Goroutines: goroutineLimit + 1}), "growth of goroutines"),
		Entry("more descriptors", grow(usage{Descriptors: descriptorLimit + 1}), "growth of descriptors"),
		Entry("more memory", grow(usage{MemoryKiB: memoryLimitKiB + 1}), "growth of memory, KiB"),
		Entry("too few writes", func(l *ledger) { l.work[writes]-- }, writes),
		Entry("no restart", func(l *ledger) { l.work[restarts] = 0 }, restarts),
		Entry("no work after a restart", func(l *ledger) { l.endOutage(time.Now()) }, recovered),
		Entry("an agent that was not sampled", func(l *ledger) { delete(l.usage, 0) }, "usage samples of each steady agent"),
	)

	It("counts a culprit once, and shows the first evidence", func() {
		l := soundLedger()
		l.violate(lost, "/f", "first")
		l.violate(lost, "/f", "second")
		var out strings.Builder
		l.report().print(&out)
		Expect(out.String()).To(MatchRegexp(`(?s)lost files +1 +at most 0 +VIOLATED.*lost files: /f: first\nFAIL\n$`))
	})
})

var _ = DescribeTable("a request that does not succeed", func(ctx SpecContext, prepare func(*worker), result error, want counter) {
	process, err := adapter.Start(exec.Command("cat"))
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(process.KillGroup)
	w := &worker{soak: &soak{options: options{stuck: time.Millisecond}, ledger: newLedger()}, agent: &agent{Process: process}}
	prepare(w)

	Expect(w.request(ctx, "exec", func(ctx context.Context) error {
		if result != nil {
			return result
		}
		<-ctx.Done()
		return context.Cause(ctx)
	})).To(BeFalse())

	counted := w.ledger.work
	delete(counted, restarts)
	for c, culprits := range w.ledger.violations {
		counted[c] = len(culprits)
	}
	Expect(counted).To(Equal(map[counter]int{want: 1}))
},
	Entry("is an error by itself", func(*worker) {}, errors.New("no"), failed),
	Entry("is excused by a kill", func(w *worker) { w.killed.Store(true) }, adapter.ErrEnded, interrupted),
	Entry("is excused by an outage", func(w *worker) { w.ledger.beginOutage() }, errors.New("no"), interrupted),
	Entry("is not excused by an earlier one", func(w *worker) { w.ledger.endOutage(time.Now().Add(-time.Second)) }, errors.New("no"), failed),
	Entry("may not crash in an outage", func(w *worker) { w.ledger.beginOutage() }, adapter.ErrEnded, failed),
	Entry("may not hang in an outage", func(w *worker) { w.ledger.beginOutage() }, nil, stuck),
)

var _ = DescribeTable("the restarts", func(duration time.Duration, count int) {
	times := restartTimes(duration, rand.New(rand.NewPCG(1, 2)))
	Expect(times).To(HaveLen(count))
	Expect(times).To(HaveEach(BeNumerically("~", duration/2, duration*19/40)))
	Expect(restartTimes(duration, rand.New(rand.NewPCG(1, 2)))).To(Equal(times))
},
	Entry("of a short run", 40*time.Second, 1),
	Entry("of the default run", 10*time.Minute, 5),
)

var _ = It("sees a real leak in the usage of a process", func() {
	l := soundLedger()
	l.usage[0] = nil
	for range leastSamples {
		leak()
		l.usage[0] = append(l.usage[0], measure())
	}
	Expect(complaints(l)).To(ConsistOf("growth of goroutines", "growth of descriptors", "growth of memory, KiB"))
})
