package config_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// The values here are those of Hermes 0.20.3, with python-dotenv 1 and PyYAML 6
// (for surrogate pairs its Python parser, since libyaml refuses them).
var _ = Describe("a file that Hermes reads", func() {
	var h home
	BeforeEach(func() { h = newHome() })
	exported := []string{"TAG=exported", "ONLY=only", "EMPTY="}

	DescribeTable("has the same text in config.yaml, and may have it in any section", func(written, want string) {
		h.with(".env", "TAG=file\n").with("config.yaml", "other:\n  k: "+written+"\nterminal:\n  docker_env:\n    K: "+written+"\n")
		Expect(h.load(exported...).Env).To(Equal(map[string]string{"K": want}))
	},
		Entry(nil, `"a\/b"`, "a/b"),
		Entry(nil, `'a\/b'`, `a\/b`),
		Entry(nil, `"\ud83d\ude00\uD83D\uDE01"`, "😀😁"),
		Entry(nil, `"\\\ud83d\ude00\n\""`, "\\😀\n\""),
		Entry(nil, `"\\ud83d\\ude00"`, `\ud83d\ude00`),
		Entry(nil, `'\ud83d\ude00'`, `\ud83d\ude00`),
		Entry(nil, `x\ud83d\ude00`, `x\ud83d\ude00`),
		Entry(nil, "|\n      \tx", "\tx\n"),
		Entry(nil, `"é😀#"#why`, "é😀#"),
		Entry(nil, "|#why\n      'x'#y", "'x'#y\n"),
		Entry(nil, "${TAG}", "file"),
		Entry(nil, "${ONLY}${EMPTY}", "only"),
		Entry(nil, "'${env:TAG} ${ TAG } ${env: ONLY}'", "file file only"),
		Entry(nil, "${vault:TAG} ${env:NOPE} ${TAG:-x} ${}", "${vault:TAG} ${env:NOPE} ${TAG:-x} ${}"),
	)

	DescribeTable("has the same timeout", func(text string, seconds int) {
		Expect(h.with("config.yaml", text).load().Timeout).To(Equal(time.Duration(seconds) * time.Second))
	},
		Entry(nil, "terminal: {timeout: 010}", 8),
		Entry(nil, "terminal: {timeout: '010'}", 10),
		Entry(nil, "terminal: {timeout: 09}", 9),
		Entry(nil, "terminal: {timeout: 0x10}", 16),
		Entry(nil, "terminal: {timeout: 0b1_1}", 3),
		Entry(nil, "terminal:\n  timeout: 1:08:30", 4110),
		Entry(nil, "%YAML 1.2\n---\nterminal: {timeout: 5}", 5),
		Entry(nil, "urls: [http://a.test/?b=c]\nterminal: {timeout: 5}", 5),
		Entry(nil, "a: &a {timeout: 1}\nb: &b {timeout: 2}\nterminal:\n  <<: [*a, *b]", 1),
		Entry(nil, "a: &a {timeout: 1}\nb: &b {timeout: 2}\nterminal:\n  <<: *a\n  <<: *b", 2),
	)

	It("takes a lone dash in brackets for text", func() {
		h.with("config.yaml", "# é\nargs: [cat, -]\nterminal: {docker_extra_args: [-,-x, -], docker_env: {A: -}}#why").set("timeout", "5")
		Expect(h.load()).To(And(HaveField("ExtraArgs", []string{"-", "-x", "-"}), HaveField("Env", map[string]string{"A": "-"})))
	})

	It("keeps a comment without a space through Set", func() {
		h.with("config.yaml", "terminal:\n\n  timeout: '1'#why\n").set("timeout", "5")
		Expect(h.read("config.yaml")).To(Equal("terminal:\n\n  timeout: 5 #why\n"))
	})

	DescribeTable("keeps its escapes through Set", func(before string) {
		h.with("config.yaml", before).set("timeout", "5")
		Expect(h.load().Env).To(Equal(map[string]string{"A": "😀/", "B": `\ud83d\ude00`}))
		Expect(h.read("config.yaml")).To(ContainSubstring(`# \ud83d\ude00`))
	},
		Entry("by lines", `# \ud83d\ude00`+"\nterminal:\n"+`  docker_env: {A: "\ud83d\ude00\/", B: '\ud83d\ude00'}`),
		Entry("saved as JSON", `# \ud83d\ude00`+"\n\n"+`{"terminal": {"docker_env": {"A": "\ud83d\ude00\/", "B": "\\ud83d\\ude00"}}}`),
	)

	DescribeTable("forwards the same value from .env", func(text, want string) {
		got, found := h.with(".env", text+"\n").load(append(exported, "A=")...).LookupEnv("A")
		Expect(found).To(BeTrue())
		Expect(got).To(Equal(want))
	},
		Entry(nil, "A=file", "file"),
		Entry(nil, "A=", ""),
		Entry(nil, `A='C:\dir\'`, `C:\dir\`),
		Entry(nil, `A="C:\dir\" # why`, `C:\dir\`),
		Entry(nil, `A='C:\dir\'`+"\nB='x'", `C:\dir\`),
		Entry(nil, `B='C:\dir\'`+"\nA='x'", "x"),
		Entry(nil, `A='a\\'b'`, `a\'b`),
		Entry(nil, "TAG=file\nA=${TAG}", "file"),
		Entry(nil, "TAG=\nA=x${TAG:-default}", "x"),
		Entry(nil, "A=${TAG}\nTAG=file", "exported"),
		Entry(nil, "ONLY=${ONLY}:a\nONLY=${ONLY}:b\nA=${ONLY}", "only:a:b"),
		Entry(nil, "A=x${EMPTY:-default}${NOPE:x}", "x${NOPE:x}"),
		Entry(nil, "A=first\nA='open", "first"),
		Entry(nil, "A=x\u00A0# why", "x"),
		Entry(nil, "export\t'A' = 'x'#why", "x"),
	)

	It("forwards no name that is only exported empty", func() {
		_, found := h.load(exported...).LookupEnv("EMPTY")
		Expect(found).To(BeFalse())
	})
})
