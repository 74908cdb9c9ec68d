package main

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

var _ = Describe("bisect", func() {
	var r repository
	BeforeEach(func() { r = newRepository() })
	endWith := func(hash string) OmegaMatcher { return MatchRegexp(`\n` + hash + ` is the first bad commit: .*\n$`) }

	It("finds a planted bug past commits that cannot be judged, whatever else fails", func() {
		good := r.commit(breaksProfile)
		for _, line := range []string{sound, doesNotStart, "kind=lacks-close", onLaunch(2, breaksNoop), sound} {
			r.commit(breaksProfile, line)
		}
		planted := r.commit(breaksProfile, breaksNoop)
		r.commit(breaksNoop)
		before := r.snapshot()

		output := finish(report.StatusPass, r.command("bisect --good "+good, "--build", "test ! -e built && touch built")...)

		Expect(output).To(And(ContainSubstring("cannot be judged"), endWith(planted)))
		Expect(r.snapshot()).To(Equal(before))
	})

	It("follows a merge into its branch", func() {
		good := r.commit()
		r.git("checkout", "--quiet", "-b", "topic")
		planted := r.commit(breaksProfile)
		r.commit(breaksProfile)
		r.git("checkout", "--quiet", "main")
		r.write("other", "text")
		r.commit()
		r.git("merge", "--quiet", "--no-edit", "topic")

		Expect(finish(report.StatusPass, r.command("bisect --only "+profileCheck+" --good "+good)...)).To(endWith(planted))
	})

	It("judges by the good commit's edition", func() {
		r.commit("export EDITION=0.17.0")
		r.commit("export EDITION=0.18.0")
		planted := r.commit("export EDITION=0.18.0 HERMES_DASHBOARD_INSECURE=0")

		Expect(finish(report.StatusPass, r.command("bisect --good HEAD~2 --only dashboard.insecure.one")...)).To(endWith(planted))
	})

	It("finds the commit that keeps a check from its promise, if that is how the bad one fails", func() {
		r.commit()
		planted := r.commit("kind=lacks-close")
		r.commit("kind=lacks-close")

		Expect(finish(report.StatusPass, r.command("bisect --good HEAD~2 --only "+noopCheck)...)).To(endWith(planted))
	})

	DescribeTable("blames no commit that it cannot tell from another", func(line func() string, reason string) {
		r.commit()
		unknown, bad := r.commit(line()), r.commit(breaksProfile)

		output := finish(report.StatusError, r.command("bisect --good HEAD~2 --only "+profileCheck)...)

		Expect(output).To(And(ContainSubstring(reason), ContainSubstring("one of 2"), ContainSubstring(unknown), ContainSubstring(bad)))
	},
		Entry("one that does not start", func() string { return doesNotStart }, "no such module"),
		Entry("a flaky one", func() string { return onLaunch(2, breaksProfile) }, "is flaky here"),
	)

	It("gives status 2 and the next step for ends that do not fit", func() {
		good := r.commit()
		r.git("branch", "old")
		r.commit()
		r.commit(breaksProfile)
		r.commit(breaksProfile)
		refused := func(where repository, line string) string {
			GinkgoHelper()
			return finish(report.StatusError, where.command("bisect --only "+profileCheck+" "+line)...)
		}

		Expect(refused(r, "--good HEAD~1")).To(ContainSubstring("Name an earlier --good"))
		Expect(refused(r, "--good HEAD~3 --bad HEAD~2")).To(ContainSubstring("Name a later --bad"))
		Expect(refused(r, "--good HEAD --bad HEAD~1")).To(ContainSubstring("is no ancestor"))
		Expect(refused(r.clone("--depth=1", "--no-single-branch"), "--good "+good)).To(MatchRegexp(`cut off.*\n.*--unshallow`))
		Expect(finish(report.StatusError, "bisect", "--hermes", ".", "--good", "HEAD")).To(ContainSubstring("needs --only"))
	})
})
