package sandbox_test

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/impl/sandbox"
)

// finishedAt makes every inspection report the given time of exit.
func (w *world) finishedAt(text string) hook {
	return func(c call) (int, bool) {
		if !slices.Contains(c.args, "inspect") {
			return 0, false
		}
		var out bytes.Buffer
		status, _ := w.cli.Run(c.ctx, c.args, nil, nil, &out, c.stderr)
		_, _ = c.stdout.Write(regexp.MustCompile(`"FinishedAt": *"[^"]*"`).ReplaceAll(out.Bytes(), []byte(`"FinishedAt": "`+text+`"`)))
		return status, true
	}
}

func ago(d time.Duration) string { return time.Now().Add(-d).Format(time.RFC3339Nano) }

var _ = Describe("Reap", func() {
	var w *world
	anyAge := sandbox.ReapOptions{OlderThan: time.Nanosecond}
	BeforeEach(func() { w = newWorld() })

	DescribeTable("reads FinishedAt", func(ctx SpecContext, text string, removed int) {
		w.plant("old", "exited")
		w.setHook(w.finishedAt(text))
		Expect(w.manager().Reap(ctx, sandbox.ReapOptions{})).To(HaveLen(removed))
		Expect(w.states()).To(HaveLen(1 - removed))
	},
		Entry(nil, "2020-05-28T13:45:00.123456789Z", 1),
		Entry(nil, "2020-05-28T13:45:00.1Z", 1),
		Entry(nil, "2020-05-28T13:45:00Z", 1),
		Entry(nil, "2020-05-28T13:45:00.5-07:00", 1),
		Entry(nil, "0001-01-01T00:00:00Z", 0),
		Entry(nil, "2999-01-01T00:00:00Z", 0),
		Entry(nil, "", 0),
		Entry(nil, "yesterday", 0),
	)

	It("takes an opt-out container that its owner never started, by the time it was made", func(ctx SpecContext) {
		w.plant("stillborn", "created", "hermes-private=1")
		persisted := w.plant("persisted", "created")

		Expect(w.manager().Reap(ctx, sandbox.ReapOptions{})).To(BeEmpty())
		Expect(w.manager().Reap(ctx, anyAge)).To(ConsistOf(HaveField("Task", "stillborn")))
		Expect(w.states()).To(Equal(map[string]string{persisted: "created"}))
	})

	DescribeTable("waits for twice the lifetime", func(ctx SpecContext, lifetime, age time.Duration, removed int) {
		w.cfg.Lifetime = lifetime
		w.plant("old", "exited")
		w.setHook(w.finishedAt(ago(age)))
		Expect(w.manager().Reap(ctx, sandbox.ReapOptions{})).To(HaveLen(removed))
	},
		Entry(nil, 5*time.Minute, 9*time.Minute, 0),
		Entry(nil, 5*time.Minute, 11*time.Minute, 1),
		Entry(nil, time.Second, 70*time.Second, 0),
		Entry(nil, time.Second, 121*time.Second, 1),
	)

	It("takes only this home's exited containers, in one call of each kind", func(ctx SpecContext) {
		w.plant("a", "running")
		w.plant("b", "paused")
		w.plant("c", "created")
		w.plant("d", "exited", "hermes-agent=0")
		w.plant("e", "exited", "hermes-profile=other")
		w.plant("f", "exited", "hermes-home-digest=other")
		spared := w.states()
		w.plant("g", "exited")
		w.plant("h", "exited", "hermes-private=1")

		Expect(w.manager().Reap(ctx, anyAge)).To(HaveExactElements(HaveField("Task", "h"), HaveField("Task", "g")))

		Expect(w.states()).To(Equal(spared))
		Expect(w.called("")).To(HaveLen(3))
		Expect(w.manager().Reap(ctx, sandbox.ReapOptions{OlderThan: 1, AllProfiles: true, DryRun: true})).To(HaveLen(2))
		Expect(w.states()).To(Equal(spared))
	})

	It("spares a container that is started after the listing", func(ctx SpecContext) {
		id := w.plant("old", "exited")
		w.setHook(func(c call) (int, bool) {
			if c.args[0] == "rm" {
				_, _ = w.cli.Run(c.ctx, []string{"start", id}, nil, nil, nil, nil)
			}
			return 0, false
		})
		removed, _ := w.manager().Reap(ctx, anyAge)
		Expect(removed).To(BeEmpty())
		Expect(w.states()).To(ConsistOf("running"))
	})

	DescribeTable("goes on past one container that fails a whole call", func(ctx SpecContext, verb string) {
		w.plant("a", "exited")
		bad := w.plant("b", "exited")
		w.plant("c", "exited")
		w.setHook(failing("oops", verb, bad))

		removed, err := w.manager().Reap(ctx, anyAge)

		Expect(err).To(MatchError("container " + bad[:12] + ": oops"))
		Expect(removed).To(HaveLen(2))
		Expect(w.states()).To(Equal(map[string]string{bad: "exited"}))
	}, Entry(nil, "inspect"), Entry(nil, "rm"))

	It("runs once by itself, and spares the task being opened", func(ctx SpecContext) {
		own := w.plant("t", "exited")
		w.plant("old", "exited")
		w.setHook(w.finishedAt(ago(time.Hour)))
		m := w.manager()
		open := func(id string) string {
			s, err := m.Open(ctx, sandbox.Task{ID: id})
			Expect(err).NotTo(HaveOccurred())
			Expect(m.Settle(ctx)).To(Succeed())
			return s.ContainerID()
		}

		Expect(open("t")).To(Equal(own))
		later := w.plant("later", "exited")
		second := open("u")

		Expect(w.states()).To(Equal(map[string]string{own: "running", later: "exited", second: "running"}))
	})
})

var _ = It("List describes the profile's containers, or all", func() {
	w := newWorld()
	w.plant("theirs", "running", "hermes-profile=other")
	id := w.plant("t", "exited")

	Expect(w.manager().List(context.Background(), sandbox.ListOptions{})).To(ConsistOf(SatisfyAll(
		HaveField("ID", id), HaveField("Task", "t"), HaveField("Profile", profile), HaveField("State", "exited"), HaveField("Image", image),
		HaveField("Created", BeTemporally("~", time.Now(), time.Hour)), HaveField("Finished", BeTemporally("~", time.Now(), time.Hour)))))
	Expect(w.manager().List(context.Background(), sandbox.ListOptions{AllProfiles: true})).To(HaveLen(2))
})
