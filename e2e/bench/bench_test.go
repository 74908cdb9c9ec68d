package main

import (
	"context"
	"errors"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestBench(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Bench")
}

func measured(samples map[string][]float64) *line { return &line{"work", samples} }

func of(ms float64) *line { return measured(map[string][]float64{reference: {ms}}) }

var _ = DescribeTable("a goal", func(g goal, want string) {
	Expect(g.cells()).To(HaveSuffix(want))
},
	Entry("is met by the medians", fasterThanHermes(measured(map[string][]float64{reference: {2, 900, 1}, hermes: {60}}), 30), "30.00\tmet"),
	Entry("is missed", fasterThanHermes(measured(map[string][]float64{reference: {2}, hermes: {59}}), 30), "29.50\tMISSED"),
	Entry("is not judged on another rival", fasterThanHermes(measured(map[string][]float64{reference: {1}, "adapter": {99}}), 30), "needs --hermes"),
	Entry("of scale is met", scales(of(10), of(120)), "12.00\tmet"),
	Entry("of scale is missed", scales(of(10), of(121)), "12.10\tMISSED"),
)

var _ = It("prints medians, spread and ratios, of sound rows only", func() {
	var r results
	Expect(r.keep(nil, []*line{measured(map[string][]float64{reference: {1, 2, 3}, plainDocker: {50}})})).To(Succeed())
	Expect(r.keep(errors.New("wrong output"), []*line{of(777)})).NotTo(Succeed())
	var out strings.Builder
	r.print(&out)
	Expect(out.String()).To(MatchRegexp(`work +reference +2.0 +1.5 to 2.5 +3 +1.00\n +docker +50.0 +50.0 to 50.0 +1 +25.00\n`))
	Expect(out.String()).NotTo(ContainSubstring("777"))
})

var _ = It("lets each subject go first in turn", func() {
	var order string
	Expect(interleave(3, []subject{{name: "a"}, {name: "b"}, {name: "c"}}, func(s subject, _ int) error {
		order += s.name
		return nil
	})).To(Succeed())
	Expect(order).To(Equal("abcbcacab"))
})

// shell is a session whose commands print what it makes of them.
type shell struct {
	session
	output func(command string) string
}

func (s shell) exec(_ context.Context, command string) (string, error) { return s.output(command), nil }

var _ = DescribeTable("a timed command", func(ctx SpecContext, output func(string) string, sound bool) {
	Expect(echo(ctx, shell{output: output}, "image") == nil).To(Equal(sound))
},
	Entry("counts in the image", func(c string) string { return strings.Fields(c)[1] + " image\n" }, true),
	Entry("does not on the host", func(c string) string { return strings.Fields(c)[1] + "\n" }, false),
	Entry("does not with an old answer", func(string) string { return "word image\n" }, false),
)

var _ = DescribeTable("a stream of three zeros", func(data string, sound bool) {
	var z zeros
	Expect(z.Write([]byte(data))).To(Equal(len(data)))
	Expect(z.check(3) == nil).To(Equal(sound))
},
	Entry("is whole", "\x00\x00\x00", true),
	Entry("is short", "\x00\x00", false),
	Entry("has framing in it", "\x00x\x00\x00", false),
)

var _ = It("reads a process's status", func() {
	const status = "Name:\tx\nPid:\t12\nPPid:\t3\nVmHWM:\t    9000 kB\n"
	Expect([]int{statusField(status, "Pid"), statusField(status, "VmHWM"), statusField(status, "VmSwap")}).To(Equal([]int{12, 9000, 0}))
})

var _ = Describe("the arguments", func() {
	It("leave an adapter's flags to it", func() {
		o, err := parse(strings.Fields("--rows warm,cold -- ./a --rounds 1"))
		Expect(err).NotTo(HaveOccurred())
		Expect(o.rows).To(Equal([]string{"warm", "cold"}))
		Expect(o.adapter).To(Equal([]string{"./a", "--rounds", "1"}))
	})

	DescribeTable("are refused", func(args, message string) {
		_, err := parse(strings.Fields(args))
		Expect(err).To(MatchError(ContainSubstring(message)))
	},
		Entry(nil, "--rows fast", `unknown row "fast"`),
		Entry(nil, "--rounds 0", "at least one"),
		Entry(nil, "./a", "goes after --"),
		Entry(nil, "--hermes h -- ./a", "not both"),
		Entry(nil, "--python p", "needs --hermes"),
	)
})

var _ = It("takes an outcome that sharing changes, or loses, for a wrong result", func() {
	shared := suiteRun{outcomes: map[string]string{"a": "pass", "b": "fail"}}
	Expect(sameOutcomes(shared, shared)).To(Succeed())
	Expect(sameOutcomes(shared, suiteRun{outcomes: map[string]string{"a": "pass", "b": "pass", "c": "fail"}})).To(MatchError(HaveSuffix("[b c]")))
})
