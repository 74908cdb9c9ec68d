package stats_test

import (
	"math"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/stats"
)

func TestStats(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Stats")
}

var _ = DescribeTable("Quantile", func(samples []float64, q, want float64) {
	Expect(stats.Quantile(samples, q)).To(Equal(want))
},
	Entry("of one", []float64{7}, 0.75, 7.0),
	Entry("in the middle of an odd number", []float64{900, 1, 2}, 0.5, 2.0),
	Entry("in the middle of an even number", []float64{4, 1, 2, 900}, 0.5, 3.0),
	Entry("between neighbours", []float64{20, 0}, 0.25, 5.0),
	Entry("at the top", []float64{3, 1, 2}, 1.0, 3.0),
)

var _ = It("has no median of nothing", func() {
	Expect(math.IsNaN(stats.Median(nil))).To(BeTrue())
})

var _ = DescribeTable("Growth", func(series []float64, want float64) {
	Expect(stats.Growth(series)).To(Equal(want))
},
	Entry("of a rise", []float64{1, 2, 3, 4, 5, 6, 7, 8}, 6.0),
	Entry("of a fall", []float64{9, 5, 5, 1}, -8.0),
	Entry("of spikes", []float64{5, 5, 5, 5, 90, 5, 5, 5, 5, 5, 5, 90}, 0.0),
	Entry("of too few", []float64{1, 50, 100}, 0.0),
)
