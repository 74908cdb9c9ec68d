package spec

import (
	"strings"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// jobsEdition is the first in which a managed job starts in a container.
const jobsEdition = "0.16.0"

func jobContracts(s *Suite) {
	const server job = "86008"
	started := func(w *World) (*Session, string) {
		session := w.Agent().Open(task)
		id := session.manage(protocol.ExecParams{Command: server.command()})
		w.relying("exec.managed-background", func() { w.Eventually(session.processes).WithPolling(slowPoll).Should(includeJob(server)) })
		return session, id
	}

	managed := s.Contract("exec.managed-background", Core, manual("Background Process Management"),
		"A command sent as a managed job starts in the container. It is listed, its state, output and exit status can be fetched, and a kill ends it.").
		From(jobsEdition).Needing(Needs{Shell: true, Feature: protocol.FeatureJobs})
	managed.Case("starts", func(w *World) {
		session := w.Agent().Open(task)
		session.Sandbox()

		w.promised(func() { session.manage(protocol.ExecParams{Command: server.command()}) })

		w.Eventually(session.processes).WithPolling(slowPoll).Should(includeJob(server))
	})
	managed.Case("listed", func(w *World) {
		session, id := started(w)

		Expect(session.askOfJob(protocol.JobList, "").Jobs).To(Be("a list with the job "+id, ContainElement(id)))
	})
	managed.Case("running", func(w *World) {
		session, id := started(w)

		Expect(session.askOfJob(protocol.JobPoll, id).Running).To(equal("running to be", true))
	})
	managed.Case("output", func(w *World) {
		session := w.Agent().Open(task)

		id := session.manage(protocol.ExecParams{Command: "echo out-$((6*7)); echo err-$((6*7)) >&2; " + server.command()})

		w.Eventually(func() []string { return strings.Fields(string(session.askOfJob(protocol.JobLog, id).Output)) }).
			WithPolling(slowPoll).Should(Be("a log with out-42 and err-42", ContainElements("out-42", "err-42")))
	})
	managed.Case("status", func(w *World) {
		session := w.Agent().Open(task)

		id := session.manage(protocol.ExecParams{Command: "sleep 1; exit 42"})

		for _, action := range []string{protocol.JobWait, protocol.JobPoll} {
			got := session.askOfJob(action, id)
			Expect(got.Running).To(equal("after the wait, running to be", false))
			Expect(got.Status).To(equal("from "+action+" the status", 42))
		}
	})
	managed.Case("kill", func(w *World) {
		session, id := started(w)

		session.askOfJob(protocol.JobKill, id)

		// Each look is a command, so a job that lives on is not looked at often.
		w.Eventually(session.processes).WithPolling(5 * slowPoll).ShouldNot(includeJob(server))
	})
}

// manage starts a command as a managed job, and returns the job's id.
func (s *Session) manage(p protocol.ExecParams) (id string) {
	p.Background = true
	s.a.w.relying("exec.managed-background", func() {
		id = s.exec(p).Job
		Expect(id).To(Be("the id of a job", Not(BeEmpty())))
	})
	return id
}

// askOfJob is one action of the process tool, whose success is the promise.
func (s *Session) askOfJob(action, id string) (result protocol.JobResult) {
	s.a.w.promised(func() { s.a.do(protocol.OpJob, protocol.JobParams{Session: s.who, Action: action, Job: id}, &result) })
	return result
}
