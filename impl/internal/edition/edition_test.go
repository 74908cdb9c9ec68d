package edition_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/impl/internal/edition"
)

func TestEdition(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "edition")
}

var _ = DescribeTable("an edition",
	func(text string, want edition.Edition) { Expect(edition.Parse(text)).To(Equal(want)) },
	Entry("is the first by default", "", edition.Edition{Name: "0.15.1"}),
	Entry("has no switch of a later release", "0.17.0", edition.Edition{Name: "0.17.0", LandsOnPages: true}),
	Entry("has a switch from its release on", "0.18.0", edition.Edition{Name: "0.18.0", NoBypass: true, AutoLogin: true, LandsOnPages: true}),
	Entry("is the newest of a series", "0.18", edition.Edition{Name: "0.18.2", NoBypass: true, AutoLogin: true, LandsOnPages: true, NetworkLockdown: true}),
	Entry("shares containers in 0.20.0", "0.20.0",
		edition.Edition{Name: "0.20.0", NoBypass: true, AutoLogin: true, LandsOnPages: true, NetworkLockdown: true, Health: true, YAMLWins: true}),
	Entry("has every switch at latest", "latest",
		edition.Edition{Name: "0.20.3", NoBypass: true, AutoLogin: true, LandsOnPages: true, NetworkLockdown: true, Health: true, YAMLWins: true, IsolatedSessions: true}),
)

var _ = It("refuses what names no release, and lists those that it knows", func() {
	for _, text := range []string{"0", "0.1", "0.18.", "0.18.9", "0.21", "newest"} {
		Expect(edition.Parse(text)).Error().To(MatchError(ContainSubstring("0.15.1, 0.16.0")), text)
	}
})
