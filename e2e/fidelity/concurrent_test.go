//go:build e2e

package fidelity_test

import (
	"context"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func eachWay(ways []*way, f func(w *way)) {
	inParallel(len(ways), func(i int) { f(ways[i]) })
}

func (w *way) must(ctx context.Context, line string) string {
	GinkgoHelper()
	r := w.do(ctx, line)
	Expect(r.Status).To(BeZero(), "%s through %s: %s", line, w.name, r.Stderr)
	return strings.TrimSpace(r.Stdout)
}

// openStdin never ends and never has anything to read.
func openStdin() *os.File {
	r, w, err := os.Pipe()
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(r.Close)
	DeferCleanup(w.Close)
	return r
}

var _ = Describe("every way", func() {
	It("lets exactly one of eight racers have a name, and one remove it", func(ctx SpecContext) {
		eachWay(fourWays(), func(w *way) {
			statuses := make([]int, 8)
			inParallel(8, func(i int) { statuses[i] = w.do(ctx, "run -d --name @a SLEEPER").Status })
			Expect(statuses).To(ConsistOf(0, 125, 125, 125, 125, 125, 125, 125), w.name)

			if onPodman { // It tells each of those who remove at once that it was first.
				return
			}
			removals := make([]result, 4)
			inParallel(4, func(i int) { removals[i] = w.do(ctx, "rm -f @a") })
			winner := Equal(result{Stdout: w.token + "-a\n"})
			loser := Or(
				And(HaveField("Status", 0), HaveField("Stderr", ContainSubstring("No such container"))),
				And(HaveField("Status", 1), HaveField("Stderr", ContainSubstring("already in progress"))))
			Expect(removals).To(ConsistOf(winner, loser, loser, loser), w.name)
			Expect(w.containers(ctx)).To(BeEmpty(), w.name)
		})
	})

	It("finds a container by its id, whole or cut", func(ctx SpecContext) {
		eachWay(fourWays(), func(w *way) {
			id := w.must(ctx, "create SLEEPER")
			w.must(ctx, "create SLEEPER")
			Expect(w.must(ctx, "ps -aq -f id="+id[:10])).To(Equal(id[:12]), w.name)
			Expect(w.must(ctx, "inspect -f {{.Id}} "+id[:12])).To(Equal(id), w.name)
			Expect(w.must(ctx, "rm "+id)).To(Equal(id), w.name)
		})
	})

	It("keeps FinishedAt across a start, and removes an --rm container when it stops but not when it restarts", func(ctx SpecContext) {
		eachWay(fourWays(), func(w *way) {
			w.must(ctx, "run -d --name @a SLEEPER")
			w.must(ctx, "kill @a")
			finished := w.must(ctx, "inspect -f {{.State.FinishedAt}} @a")
			w.must(ctx, "start @a")
			Expect(w.must(ctx, "inspect -f {{.State.FinishedAt}} @a")).To(Equal(finished), w.name)
			w.must(ctx, "rm -f @a")

			w.must(ctx, "run -d --rm --name @b SLEEPER")
			w.must(ctx, "restart @b")
			Expect(w.containers(ctx)).To(HaveLen(1), w.name)
			w.must(ctx, "stop @b")
			Eventually(w.containers).WithArguments(ctx).Should(BeEmpty(), w.name)
		})
	})

	It("ends an exec whose stdin stays open", func(ctx SpecContext) {
		stdin := openStdin()
		eachWay(fourWays(), func(w *way) {
			w.must(ctx, "run -d --name @a SLEEPER")
			Expect(w.feed(ctx, "exec -i @a true", stdin)).To(Equal(result{}), w.name)
		})
	}, SpecTimeout(specTimeout))
})

var _ = Describe("every CLI, on the real engine", func() {
	It("carries megabytes in and out, keeping the streams apart", func(ctx SpecContext) {
		input := strings.Repeat("\x00\x01binary\xff\n", 500_000)
		eachWay(append(realWays(), newWay("fake Podman", fakePodman, realHost)), func(w *way) {
			w.must(ctx, "run -d --name @a SLEEPER")
			r := w.feed(ctx, "exec -i @a sh -c 'cat; echo done >&2; exit 4'", strings.NewReader(input))
			Expect(r).To(And(HaveField("Status", 4), HaveField("Stderr", "done\n")), w.name)
			Expect(r.Stdout).To(WithTransform(func(out string) bool { return out == input }, BeTrue()), w.name)
			if r = w.feed(ctx, "exec -i @a head -c 2", strings.NewReader(input)); onPodman {
				r.Status, r.Stderr = 0, "" // The input that was left may break its connection, with Docker's own CLI too.
			}
			Expect(r).To(Equal(result{Stdout: "\x00\x01"}), w.name)
		})
	}, SpecTimeout(specTimeout))

	It("exits 0 when an exec is interrupted, and leaves the command running", func(ctx SpecContext) {
		eachWay(realWays(), func(w *way) {
			w.must(ctx, "run -d --name @a SLEEPER")
			client, interrupt := context.WithCancel(ctx)
			defer interrupt()
			done := make(chan result, 1)
			go func() { done <- w.do(client, "exec @a sh -c 'echo $$ >/tmp/pid; exec sleep 999'") }()
			alive := func() int { return w.do(ctx, "exec @a sh -c 'kill -0 $(cat /tmp/pid)'").Status }
			Eventually(alive).Should(BeZero())
			interrupt()
			Eventually(done).Should(Receive(Equal(result{})), w.name)
			Expect(alive()).To(BeZero(), w.name)
		})
	})
})
