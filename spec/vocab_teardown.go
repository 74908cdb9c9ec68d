package spec

import (
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// teardown is a close that removes the container.
type teardown struct {
	// contract is the one that promises the removal.
	name, contract string
	settings       Settings
	force          bool
}

func teardowns() []teardown {
	return []teardown{{"forced", "cleanup.force-remove", nil, true}, {"opt-out", "cleanup.opt-out", optOut(), false}}
}

func (t teardown) open(w *World) (*Session, *Sandbox) {
	session := w.Agent(t.settings).Open(task)
	return session, session.Sandbox()
}

func (t teardown) request(s *Session) error { return s.requestClose(protocol.WayClose, t.force) }

// expectRemoval closes, for a check that is about how the container goes.
func (t teardown) expectRemoval(s *Session, c *Sandbox) {
	step("%s closes, %s", s.a.name, t.name)
	c.w.Given(t.contract, func() {
		Expect(t.request(s)).To(succeed("the session closes"))
		c.w.Eventually(c).Should(BeRemoved())
	})
}

// endure closes while a fault is in force, which the close may report.
func (t teardown) endure(s *Session) {
	step("%s closes, %s", s.a.name, t.name)
	_ = s.a.w.refusalOnly(t.request(s))
	s.a.Settle()
}

// presumed says that the check presumes this teardown to work with no fault.
func (t teardown) presumed(w *World) {
	w.presumes(t.contract, func(w *World) { t.expectRemoval(t.open(w)) })
}

func expectOptOutExitRemoves(w *World, rest Settings) {
	a := w.Agent(rest, optOut())
	sandbox := a.Sandbox("opted-out")

	a.Exit()

	Expect(sandbox).To(BeRemoved())
}
