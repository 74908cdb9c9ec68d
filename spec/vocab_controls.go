package spec

import (
	"syscall"

	. "github.com/onsi/gomega"
)

// The controls and presumptions that many contracts share.

// controlOptOutGoes is the control for a container that stays: with the one
// switch turned, it goes. It also gives a late teardown the time to show.
func (w *World) controlOptOutGoes(rest Settings) {
	w.Control("cleanup.opt-out", func() { expectOptOutExitRemoves(w, rest) })
}

// controlReaped is the control for an orphan that stays beside this one.
func (w *World) controlReaped(orphan *Sandbox) {
	w.Control("reaper.removes-old", func() { Expect(orphan).To(BeRemoved()) })
}

// controlReapable is the control for an orphan that stayed: a new process with
// the default settings takes it.
func (w *World) controlReapable(orphan *Sandbox) {
	w.finish()
	w.Control("reaper.removes-old", func() {
		w.Agent().sweep()
		Expect(orphan).To(BeRemoved())
	})
}

func (w *World) presumesOpen() { w.presumes("", func(w *World) { w.Agent().Sandbox(task) }) }

func (w *World) presumesReuse() {
	w.presumes("reuse.running", func(w *World) {
		first := w.Agent().Sandbox(task)
		Expect(w.Agent().Sandbox(task)).To(BeTheContainer(first))
	})
}

// presumesAdoption is for a check that plants the container which is to be used.
func (w *World) presumesAdoption() {
	w.presumesReuse()
	w.presumes("reuse.adopts", func(w *World) {
		planted := w.Plant(task, running)
		Expect(w.Agent().Sandbox(task)).To(BeTheContainer(planted))
	})
}

// expectCloseAloneKeeps kills the agent, so as to outwait a teardown that a close left
// to a detached child without running any exit handler.
func expectCloseAloneKeeps(w *World) {
	session, sandbox := closedSession(w)
	session.a.process.Signal(syscall.SIGKILL)
	session.a.Exit()
	Expect(sandbox).To(BeUntouched())
}

func (w *World) presumesCloseKeeps() { w.presumes("cleanup.persist-noop", expectCloseAloneKeeps) }

// followsClose is for a promise about the end of a process, which closes its sessions.
func (w *World) followsClose() { w.follows("cleanup.persist-noop", expectCloseAloneKeeps) }

func (w *World) followsOptOut() {
	w.follows("cleanup.opt-out", func(w *World) { expectOptOutExitRemoves(w, nil) })
}

func (w *World) presumesReaper() {
	w.presumes("reaper.removes-old", func(w *World) {
		orphan := w.oldOrphan()
		w.Agent().sweep()
		Expect(orphan).To(BeRemoved())
	})
}

func (w *World) presumesTaskLabel() { w.presumes("label.identity", expectTaskLabel) }

func expectTaskLabel(w *World) { Expect(w.Agent(tmpfs()).Sandbox(task)).To(HaveLabel(taskLabel, task)) }
