package spec

import (
	"crypto/rand"
	"fmt"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// errorSecretContracts are about errors, which go to the model and tend to quote a command line.
func errorSecretContracts(s *Suite) {
	redacted := s.Contract("secret.error-redacted", Core, commit("72eda946b"),
		"The error of a failed open or command shows no value in the shape of an API key, even with the redaction of output off.").From("0.20.1")
	// The variable's name gives nothing away, so the shape has to.
	holdingKey := func(w *World, options ...Option) (*Session, string) {
		// It goes first, since the faults that follow would hit it too.
		keyNamed(keyEnv).controlEffect(w, "container.env")
		key := "sk-" + rand.Text() + randomWord()
		w.harness.Conceal(key)
		return w.Agent(append(options, Settings{keyEnv: map[string]string{"SERVICE": key}})...).task(task), key
	}
	expectOpenRedacted := func(w *World, options ...Option) {
		session, key := holdingKey(w, options...)
		create := w.fail(Create, nil)

		refusal := session.tryOpen()

		w.awaitArrival(create, "", "an attempt to make a container")
		w.Given("", func() { Expect(refusal).To(beRefusal("the open fails with a message")) })
		expectWithout(key, "no key in the error", refusal.Error())
	}
	redacted.Case("open", func(w *World) { expectOpenRedacted(w) })
	redacted.Case("redaction-off", func(w *World) { expectOpenRedacted(w, Variables{"HERMES_REDACT_SECRETS": "false"}) })
	redacted.Needing(Needs{Feature: protocol.FeatureDegraded}).Case("whole-answer", func(w *World) {
		session, key := holdingKey(w)
		create := w.fail(Create, nil)

		answer := session.answer()

		w.awaitArrival(create, "", "an attempt to make a container")
		w.Given("", func() { Expect(answer).To(haveAnswer("an error", "error", MatchRegexp(`\w`))) })
		expectWithout(key, "no key in the tool's answer", fmt.Sprint(answer))
	})
	// On a real daemon a shell that is kept open needs no call that could fail.
	redacted.Needing(Needs{Fake: true}).Case("command", func(w *World) {
		session, key := holdingKey(w)
		exec := w.fail(Exec, session.open().Sandbox())

		request, result := session.begin(protocol.ExecParams{Command: "true"})
		refusal := w.refusalOnly(request.wait())

		w.awaitArrival(exec, "", "an attempt to run the command")
		expectWithout(key, "no key in the error", fmt.Sprint(refusal, string(result.Output)))
	})
}
