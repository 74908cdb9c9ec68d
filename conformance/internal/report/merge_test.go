package report_test

import (
	"fmt"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

func shards(whole *report.Report, count int) []report.Part {
	var parts []report.Part
	for i := range count {
		r := *whole
		r.Checks, r.Selection.Shard = nil, &report.Shard{Index: i + 1, Count: count}
		for j := i; j < len(whole.Checks); j += count {
			r.Checks = append(r.Checks, whole.Checks[j])
		}
		parts = append(parts, report.Part{Name: fmt.Sprintf("s%d.json", i+1), Report: &r})
	}
	return parts
}

var _ = Describe("Merge", func() {
	var parts []report.Part
	var ids []string
	BeforeEach(func() {
		parts, ids = shards(fixture(), 3), nil
		for _, c := range fixture().Checks {
			ids = append(ids, c.ID)
		}
	})

	DescribeTable("makes the whole run from its shards, in any order", func(count int) {
		parts := shards(fixture(), count)
		slices.Reverse(parts)
		Expect(report.Merge(parts, ids)).To(Equal(fixture()))
	}, Entry(nil, 1), Entry(nil, 3), Entry("more shards than checks", 12))

	It("returns a whole run as it is", func() {
		Expect(report.Merge([]report.Part{{Name: "r", Report: fixture()}}, nil)).To(Equal(fixture()))
	})

	It("lists the seeds and engine versions that differ, and takes the longest time", func() {
		parts[1].Seed, parts[2].Engine.Version, parts[2].Seconds = 7, "1.42", 60
		Expect(report.Merge(parts, ids)).To(And(
			HaveField("ShardSeeds", []int64{42, 7, 42}), HaveField("Engine.Version", "1.41, 1.42"), HaveField("Seconds", 60.0)))
	})

	DescribeTable("refuses", func(spoil func(), cause string) {
		spoil()
		Expect(report.Merge(parts, ids)).Error().To(MatchError(ContainSubstring(cause)))
	},
		Entry("a missing shard", func() { parts = slices.Delete(parts, 1, 2) }, "shard 2/3 is missing"),
		Entry("one shard alone", func() { parts = parts[:1] }, "shard 2/3 is missing"),
		Entry("a repeated shard", func() { parts[2] = parts[0] }, "shard 1/3 is repeated"),
		Entry("a whole run among shards", func() { parts[0].Report = fixture() }, "s1.json is a whole run"),
		Entry("another split", func() { parts[1].Selection.Shard.Count = 4 }, "number of shards"),
		Entry("another implementation", func() { parts[1].Implementation.Version = "2" }, "implementation"),
		Entry("another suite", func() { parts[1].Suite.Revision++ }, "suite"),
		Entry("another catalogue", func() { parts[1].Suite.Catalogue = nil }, "the suite's checks"),
		Entry("another product", func() { parts[1].Engine.Product = "Podman" }, `engine ("fake" and "Podman")`),
		Entry("another transport", func() { parts[1].Implementation.Handshake.Transport = "api" }, "the rest of the handshake"),
		Entry("another engine", func() { parts[1].Engine.Name = "docker" }, `engine ("fake" and "docker")`),
		Entry("another filter", func() { parts[1].Selection.Skip = []string{"x"} }, "--skip"),
		Entry("a check in two shards", func() { parts[1].Checks[0] = parts[0].Checks[0] }, "appears twice"),
		Entry("a lost check", func() { parts[1].Checks = parts[1].Checks[1:] }, "8 checks, but 9"),
	)
})
