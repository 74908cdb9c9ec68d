package runner

import (
	"context"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/spec"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

func catalogue() []spec.Check {
	checks := []spec.Check{
		{ID: "gate.always", Since: 1, From: "0.15.1"},
		{ID: "gate.old", Since: 1, From: "0.15.1", Until: "0.18.0", Successor: "gate.new"},
		{ID: "gate.new", Since: 2, From: "0.18.0"},
		{ID: "gate.egress", Since: 2, From: "0.15.1", Needs: spec.Needs{Feature: "egress"}},
		{ID: "gate.code", Since: 2, From: "0.15.1", Needs: spec.Needs{Tool: "code"}},
		{ID: "gate.file", Since: 2, From: "0.15.1", Needs: spec.Needs{Tool: "file"}},
		{ID: "files.read", Since: 1, From: "0.15.1", Needs: spec.Needs{Tool: "file"}},
	}
	for i, c := range checks {
		checks[i].Area, _, _ = strings.Cut(c.ID, ".")
		checks[i].Contract, checks[i].Level = c.ID, spec.Core
	}
	return checks
}

// planned is a run that has had this handshake.
func planned(o Options, h protocol.Handshake) (*Run, error) {
	o.Catalogue, o.Command, h.Areas = catalogue(), []string{"adapter"}, []string{"gate", "files"}
	r, err := New(o)
	if err != nil {
		return nil, err
	}
	r.handshake = h
	if err := r.plan(); err != nil {
		return nil, err
	}
	return r, nil
}

// passing is the report of a run in which each check that can run passes.
func passing(o Options, h protocol.Handshake) *report.Report {
	GinkgoHelper()
	r, err := planned(o, h)
	Expect(err).NotTo(HaveOccurred())
	var results []report.Check
	for _, c := range r.Checks {
		result := report.Check{ID: c.ID, Area: c.Area, Level: string(c.Level), Features: Features(c), Outcome: report.Pass}
		if skipped(c, r.handshake, Fake).Outcome != "" {
			result, err = r.Check(context.Background(), c)
			Expect(err).NotTo(HaveOccurred())
		}
		results = append(results, result)
	}
	return r.Report(results)
}

var _ = Describe("the edition", func() {
	DescribeTable("is the flag's, else the handshake's, else the first", func(flag, declared, want, note string) {
		var log strings.Builder
		r := passing(Options{Edition: flag, Log: &log}, protocol.Handshake{Edition: declared})
		Expect(r.Edition).To(Equal(want))
		Expect([]string{r.EditionNote, log.String()}).To(HaveEach(MatchRegexp(note)))
	},
		Entry(nil, "", "", "0.15.1", "^$"),
		Entry(nil, "", "0.18.1", "0.18.1", "^$"),
		Entry(nil, "", "0.18", "0.18.2", "^$"),
		Entry(nil, "v0.16.0", "nonsense", "0.16.0", "^$"),
		Entry(nil, "0.18", "0.20.0", "0.18.2", "^$"),
		Entry(nil, "latest", "", spec.Editions()[len(spec.Editions())-1], "^$"),
		Entry(nil, "", "0.18.10", "0.18.2", "nearest older.*0.18.10"),
		Entry(nil, "", "0.17.0+fork", "0.17.0", "nearest older"),
		Entry(nil, "", "0.9.0", "0.15.1", "oldest.*0.9.0"),
	)

	DescribeTable("and the revision choose the checks", func(o Options, ids string) {
		o.Only = []string{"gate.always", "gate.old", "gate.new"}
		r, err := planned(o, protocol.Handshake{Edition: "0.17.0"})
		Expect(err).NotTo(HaveOccurred())
		Expect(IDs(r.Checks)).To(Equal(strings.Fields(ids)))
	},
		Entry(nil, Options{}, "gate.always gate.old"),
		Entry(nil, Options{Edition: "0.18.0"}, "gate.always gate.new"),
		Entry(nil, Options{Edition: "0.18.0", Revision: 1}, "gate.always"),
	)

	DescribeTable("is named when there is nothing to run", func(o Options, declared, cause string) {
		Expect(planned(o, protocol.Handshake{Edition: declared})).Error().To(MatchError(ContainSubstring(cause)))
	},
		Entry(nil, Options{Edition: "0.1"}, "", `no edition "0.1"`),
		Entry(nil, Options{}, "main", `"main" in "edition"`),
		Entry(nil, Options{Only: []string{"gate.new"}}, "", "edition 0.15.1: gate.new holds from 0.18.0"),
		Entry(nil, Options{Only: []string{"gate.old"}}, "0.19.0", "until 0.18.0, and gate.new succeeds it"),
		Entry(nil, Options{Only: []string{"gate.file"}, Revision: 1}, "", "came with revision 2"),
		Entry(nil, Options{RequireFeature: []string{"egres"}}, "", `no feature "egres" to require; the features are code, egress`),
	)
})

var _ = Describe("what an adapter does not declare", func() {
	It("costs no claim and no --require, if it is a feature or a later revision first asked for it", func() {
		r := passing(Options{Require: []string{"gate"}}, protocol.Handshake{})
		Expect(r.Counts()[report.NotApplicable]).To(Equal(4))
		Expect(r.ExitStatus()).To(BeZero())
		Expect(r.Claims()).To(Equal(map[string]string{"gate": "core"}))
		Expect(r.Areas()[0].Standing.Features).To(BeEmpty())
	})

	It("fails --require for a tool of the first revision, and --require-feature", func() {
		r := passing(Options{Require: []string{"files"}, RequireFeature: []string{"egress", "code"}}, protocol.Handshake{Tools: []string{"code"}})
		Expect(r.ExitStatus()).To(Equal(report.StatusFail))
		Expect(r.Objections()).To(HaveExactElements(HavePrefix("--require files"), HavePrefix("--require-feature egress")))
	})
})

var _ = It("a claim takes the checks of each declared feature, and lists it", func() {
	h := protocol.Handshake{Features: []string{"egress"}, Tools: []string{"code"}}
	Expect(passing(Options{}, h).Areas()[0].Standing.Features).To(Equal([]string{"code", "egress"}))
	Expect(passing(Options{Skip: []string{"gate.egress"}}, h).Claims()).To(BeEmpty())
})
