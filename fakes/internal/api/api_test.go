package api_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/fakes/internal/api"
)

func TestAPI(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "fakes/internal/api")
}

var _ = DescribeTable("an image reference",
	func(text, name, short string) {
		ref, err := api.ParseReference(text)
		Expect(err).NotTo(HaveOccurred())
		Expect([]string{ref.Name, ref.String()}).To(Equal([]string{name, short}))
	},
	Entry(nil, "debian", "docker.io/library/debian", "debian:latest"),
	Entry(nil, "docker.io/debian:12", "docker.io/library/debian", "debian:12"),
	Entry(nil, "team/tool:V1.0", "docker.io/team/tool", "team/tool:V1.0"),
	Entry(nil, "localhost:5000/tool", "localhost:5000/tool", "localhost:5000/tool:latest"),
	Entry(nil, "debian:12@sha256:abc", "docker.io/library/debian", "debian@sha256:abc"),
)

var _ = DescribeTable("no image reference",
	func(text string) {
		Expect(api.ParseReference(text)).Error().To(MatchError(HavePrefix("invalid reference format")))
	},
	Entry(nil, ""), Entry(nil, "Debian"), Entry(nil, "a b"), Entry(nil, "a//b"), Entry(nil, "a:"), Entry(nil, "-a"), Entry(nil, "a-"), Entry(nil, "a@"),
)
