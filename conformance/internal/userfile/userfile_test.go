package userfile_test

import (
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/userfile"
)

var _ = BeforeEach(func() { GinkgoT().Chdir(GinkgoT().TempDir()) })

var _ = DescribeTable("Read", func(saved, want string) {
	Expect(os.WriteFile("file", []byte(saved), 0o644)).To(Succeed())
	Expect(userfile.Read("file", 1)).To(Equal(want))
	Expect(userfile.CheckText(want, 1)).To(Succeed())
},
	Entry("nothing", "", ""),
	Entry("UTF-8 with a replacement character", "é\uFFFD", "é\uFFFD"),
	Entry("UTF-8 with a mark", "\uFEFFé", "é"),
	Entry("UTF-16, little-endian", "\xff\xfe\xe9\x00", "é"),
	Entry("UTF-16, big-endian", "\xfe\xff\x00\xe9", "é"),
)

var _ = Describe("among links", func() {
	BeforeEach(func() {
		Expect(os.MkdirAll("a/b", 0o755)).To(Succeed())
		Expect(os.WriteFile("a/file", nil, 0o644)).To(Succeed())
		Expect(os.Link("a/file", "hard")).To(Succeed())
		for link, target := range map[string]string{"soft": "a/file", "deep": "a/b", "a/b/dangling": "../new"} {
			Expect(os.Symlink(target, link)).To(Succeed())
		}
	})

	DescribeTable("Overwrites", func(a, b string, want bool) {
		Expect([]bool{userfile.Overwrites(a, b), userfile.Overwrites(b, a)}).To(HaveEach(want))
	},
		Entry(nil, "soft", "a/file", true),
		Entry(nil, "hard", "soft", true),
		Entry(nil, "deep/new", "a/b/new", true),
		Entry(nil, "deep/../new", "a/new", true),
		Entry(nil, "deep/dangling", "a/new", true),
		Entry(nil, "deep/../new", "new", false),
		Entry(nil, "a/file", "a/new", false),
		Entry(nil, os.DevNull, os.DevNull, false),
	)

	It("Write makes the file that a link names", func() {
		Expect(userfile.Write("deep/dangling", []byte("text"))).To(Succeed())
		Expect(os.ReadFile("a/new")).To(BeEquivalentTo("text"))
	})
})
