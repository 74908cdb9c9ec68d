package main

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

var _ = It("an implementation on the API owes no check about the CLI, and its report has the whole handshake", func() {
	flags := append(only("container.no-restart", "container.extra-args.name"), "--require", "container")
	r, path := judge(report.StatusPass, with(flags, "declares", greeting+`,"areas":["container"],"transport":"api"`)...)
	onCLI, _ := judge(report.StatusPass, with(flags, "declares", greeting+`,"areas":["container"]`)...)

	Expect(r.Checks).To(ContainElement(And(HaveField("Outcome", report.NotApplicable), HaveField("Optional", true))))
	Expect(r.Areas()[0].Standing).To(And(
		HaveField("Partial", true), HaveField("Passed", 1), HaveField("Of", BeNumerically("<", onCLI.Areas()[0].Standing.Of))))
	Expect(r.Implementation.Handshake).To(And(HaveField("Transport", protocol.TransportAPI), HaveField("Tools", ConsistOf(protocol.ToolTerminal))))
	expectValid("report.schema.json", contents(path))
})

var _ = It("a check that always gets the fake engine says so, and does not advise a real one", func() {
	const check, says = "container.limits.disk", "the fake engine in either mode"
	Expect(finish(report.StatusError, with([]string{"run", "--only", check}, "lists-plugins")...)).To(
		And(MatchRegexp("skipped 1: the fakes lack .*plugin.*"+says), Not(ContainSubstring("--engine docker"))))
	Expect(finish(0, "list", "--only", check)).To(ContainSubstring(says))
})
