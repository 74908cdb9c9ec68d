package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

var _ = Describe("diff", func() {
	var r repository
	BeforeEach(func() { r = newRepository() })

	It("passes a harmless commit, and runs on the base only what failed", func() {
		r.commit(breaksProfile)
		r.commit(breaksProfile, "# A comment.")

		d, output := r.diff(report.StatusPass, "--base HEAD~1 --head HEAD")

		Expect(d.Regressed).To(Equal([]string{}))
		Expect(d.Failing).To(ConsistOf(profileCheck))
		Expect(output).To(And(ContainSubstring("Judging the base, on 1 of"), ContainSubstring("PASS with no regression"), Not(ContainSubstring("  "+profileCheck))))
	})

	It("lists a planted bug alone, first in every report, and touches nothing of the repository", func() {
		r.commit(breaksProfile)
		r.git("config", "core.splitIndex", "true")
		r.write("staged", "text")
		r.git("add", "staged")
		r.write(".git/hooks/post-index-change", "#!/bin/sh\ntouch '"+r.dir+"/hooked'\n")
		r.write("adapter", script(breaksProfile, breaksNoop))
		GinkgoT().Setenv("GIT_INDEX_FILE", filepath.Join(r.dir, ".git/index")) // As in a hook.
		before, out := r.snapshot(), GinkgoT().TempDir()

		d, output := r.diff(report.StatusFail, "--base HEAD", "--build", "touch built; git add . || :",
			"--junit", out+"/x", "--markdown", out+"/m", "--html", out+"/h")

		Expect(r.snapshot()).To(Equal(before))
		Expect(d.Regressed).To(ConsistOf(noopCheck))
		Expect(output).To(MatchRegexp(`(?s)FAIL ` + noopCheck + `.*rerun: hermes-conformance diff --only ` + noopCheck + ` --repo .* --base HEAD -- ./adapter\n.*FAIL with 1 regression`))
		Expect(string(contents(out + "/x"))).To(MatchRegexp(`<testsuites [^>]*tests="2" failures="1" skipped="1"`))
		for _, page := range []string{"/m", "/h"} {
			Expect(string(contents(out + page))).To(MatchRegexp(`(?s)` + noopCheck + `.*<summary>(<h2>)?Old failures \(1\).*` + profileCheck))
		}
	})

	It("calls a check flaky that does not fail twice, and keeps the first failure", func() {
		r.commit()
		r.commit(onLaunch(2, breaksProfile))

		d, _ := r.diff(report.StatusPass, "--base HEAD~1 --keep --only "+profileCheck, "--work-dir", GinkgoT().TempDir())

		Expect(d.Flaky).To(ConsistOf(profileCheck))
		Expect(d.Regressed).To(BeEmpty())
		Expect(filepath.Join(d.Changes[0].Head.Kept, "journal.jsonl")).To(BeAnExistingFile())
	})

	DescribeTable("sorts a check that does not pass on the head", func(base, head string, status int, kind report.Kind) {
		r.commit(base)
		r.commit(head)
		d, _ := r.diff(status, "--base HEAD~1", only("label.marker", noopCheck)...)
		Expect(d.Changes).To(ContainElement(And(HaveField("Head.ID", noopCheck), HaveField("Kind", kind))))
	},
		Entry("an operation has gone", sound, "kind=lacks-close", report.StatusFail, report.Regressed),
		Entry("an area has gone", sound, `kind='declares "protocol":1,"name":"n","version":"1","areas":["label"]'`, report.StatusFail, report.Regressed),
		Entry("it now breaks the protocol", sound, "kind=chatters", report.StatusFail, report.Regressed),
		Entry("the base never had the operation", "kind=lacks-close", breaksNoop, report.StatusPass, report.Failing),
		Entry("the base breaks the protocol", "kind=chatters", breaksNoop, report.StatusError, report.Undecided),
		Entry("both break the protocol", "kind=chatters", "kind=chatters", report.StatusError, report.Undecided),
		Entry("the fakes lack a new call", sound, "kind=uses-network", report.StatusError, report.Undecided),
	)

	It("gives no verdict if no check reached its promise", func() {
		r.commit("kind=lacks-close")
		_, output := r.diff(report.StatusError, "--base HEAD --only "+noopCheck)
		Expect(output).To(ContainSubstring("NO VERDICT"))
	})

	It("accepts a regression that the baseline lists, and stops early if asked", func() {
		r.commit()
		r.commit(breaksProfile, breaksNoop)
		known := filepath.Join(GinkgoT().TempDir(), "known.yaml")
		_, path := judge(report.StatusFail, with(only(noopCheck), "forces")...)
		finish(report.StatusPass, "baseline", path, "--output", known)

		d, _ := r.diff(report.StatusFail, "--base HEAD~1 --baseline", known)
		Expect(d.Regressed).To(ConsistOf(profileCheck))
		Expect(d.Failing).To(ConsistOf(noopCheck))

		d, _ = r.diff(report.StatusFail, "--base HEAD~1 --fail-fast")
		Expect(d.Changes).To(HaveLen(1))
	})

	It("says when the base has moved on, and takes the merge base", func() {
		r.commit(breaksNoop)
		r.git("branch", "topic")
		r.commit(sound)
		r.git("checkout", "--quiet", "topic")

		_, output := r.diff(report.StatusFail, "--base main --only "+noopCheck)
		Expect(output).To(ContainSubstring("--base main... compares with"))
		r.diff(report.StatusPass, "--base main... --only "+noopCheck)
	})

	It("builds each revision, in a folder below the root, without the work tree's ignored files", func() {
		r.write(".gitignore", "/port/adapter\n")
		r.write("port/source", script())
		r.commit()
		r.write("port/source", script(breaksProfile))
		r.write("port/adapter", script())
		port := repository{r.dir + "/port"}

		Expect(finish(report.StatusError, port.command("diff --base HEAD")...)).To(ContainSubstring("it has no ./adapter; commit that file, make it with --build"))
		d, _ := port.diff(report.StatusFail, "--base HEAD --only "+profileCheck, "--build", "test ! -e adapter && cp source adapter")
		Expect(d.Regressed).To(ConsistOf(profileCheck))
	})

	It("leads every path into the work tree to the revision, so that the sides differ", func() {
		r.commit()
		r.commit(breaksProfile)
		link := filepath.Join(GinkgoT().TempDir(), "link")
		Expect(os.Symlink(r.dir, link)).To(Succeed())
		diff := []string{"diff", "--repo", r.dir, "--base", "HEAD~1", "--only", profileCheck}

		finish(report.StatusFail, append(diff, "--", "sh", link+"/adapter")...)
		finish(report.StatusFail, append(diff, "--env", "SOURCE="+r.dir, "--", "sh", "-c", `exec "$SOURCE/adapter"`, ".")...)
		Expect(finish(report.StatusError, with(diff, "plain")...)).To(ContainSubstring("names none of its files"))
	})

	It("gives status 2 and the next step for what it cannot compare", func() {
		r.commit(doesNotStart)
		r.commit(sound)
		refused := func(where repository, line string, more ...string) string {
			GinkgoHelper()
			return finish(report.StatusError, where.command("diff "+line, more...)...)
		}

		Expect(refused(r, "--base HEAD~1")).To(MatchRegexp(`(?s)the base HEAD~1 cannot be judged.*no such module.*Name another --base`))
		Expect(refused(r, "--base HEAD --head HEAD~1")).To(ContainSubstring("the head HEAD~1 cannot be judged"))
		Expect(refused(r, "--base HEAD --build", "echo no compiler; exit 4")).To(ContainSubstring("the build failed: exit status 4\n  | no compiler"))
		Expect(refused(r, "--base nope")).To(MatchRegexp(`no commit "nope"\n.*git fetch`))
		Expect(refused(r, "--base=--all")).To(ContainSubstring(`no commit "--all"`))
		Expect(refused(r.clone("--depth=1"), "--base HEAD~1")).To(ContainSubstring("git fetch --unshallow"))
		Expect(refused(repository{GinkgoT().TempDir()}, "--base HEAD")).To(MatchRegexp(`(?s)not in the work tree of a git repository.*Name a clone`))
		Expect(refused(r, "")).To(ContainSubstring("needs --base"))
		Expect(refused(r, "--base HEAD --head=")).To(ContainSubstring("--head needs a revision"))
		Expect(finish(report.StatusError, "diff", "--base", "HEAD")).To(ContainSubstring("give either --hermes"))
	})

	DescribeTable("leaves no file and no process after Ctrl-C", func(line string, inBuild bool) {
		list := filepath.Join(GinkgoT().TempDir(), "pids")
		r.commit()
		r.commit("kind='hangs " + list + "'")
		build := "mkdir -p cache/module && chmod a-w cache"
		if inBuild {
			build += "; sleep 600 & echo $$ $! >" + list + "; wait"
		}
		before := r.snapshot()
		session := begin(r.command(line, "--only", noopCheck, "--build", build)...)
		pids := func() []string { text, _ := os.ReadFile(list); return strings.Fields(string(text)) }
		Eventually(pids).Should(HaveLen(2))

		Expect(session.Interrupt().Wait()).To(gexec.Exit(report.StatusError))

		Expect(session.Err).To(gbytes.Say("hermes-conformance: interrupted\n$"))
		Expect(r.snapshot()).To(Equal(before))
		for _, word := range pids() {
			pid, _ := strconv.Atoi(word)
			Eventually(func() error { return syscall.Kill(pid, 0) }).Should(MatchError(syscall.ESRCH))
		}
	},
		Entry("in a build", "diff --base HEAD~1", true),
		Entry("in a check", "diff --base HEAD~1", false),
		Entry("of bisect", "bisect --good HEAD~1", false),
	)

	Describe("--all", func() {
		It("lists what was fixed, what changed on purpose, and what no contract covers", func() {
			r.commit("export EDITION=0.17.0", breaksProfile)
			r.commit("export EDITION=0.18.0 TERMINAL_CONTAINER_CPU=2")

			d, output := r.diff(report.StatusPass, "--base HEAD~1 --all", only(profileCheck, "dashboard.insecure.one")...)

			Expect([]string{d.Base.Edition, d.Head.Edition}).To(Equal([]string{"0.17.0", "0.18.0"}))
			Expect(d.Fixed).To(ConsistOf(profileCheck))
			Expect(d.Ended).To(ConsistOf("dashboard.insecure.one"))
			Expect(output).To(ContainSubstring("dashboard.insecure.one: ended in 0.18.0, succeeded by dashboard."))
			Expect(d.Topics[0].Items).To(ContainElements(
				report.Item{Name: "limit on CPUs", Base: "1", Head: "2"}, report.Item{Name: "label hermes-profile", Base: "PROFILE-x", Head: "PROFILE"}))
			Expect(d.Topics[1].Items).To(ConsistOf(HaveField("Name", "terminal.sandbox_dir")))
			Expect(d.Topics[2]).To(And(HaveField("Items", BeEmpty()), HaveField("Same", BeNumerically(">", 5))))
		})

		It("shows new settings and open routes, and no change where a value is random", func() {
			random := `export TERMINAL_DOCKER_EXTRA_ARGS="[\"--label\",\"pid=$$\"]"`
			r.commit("kind='lists old'", random)
			r.commit("kind='lists old new'", random)

			d, _ := r.diff(report.StatusPass, "--base HEAD~1 --all --only "+profileCheck)

			Expect(d.Topics).To(HaveExactElements(
				And(HaveField("Missing", ""), HaveField("Items", BeEmpty())),
				HaveField("Items", []report.Item{{Name: "terminal.new", Head: "7"}, {Name: "terminal.old", Base: "3", Head: "7"}}),
				And(HaveField("Same", 2), HaveField("Items", []report.Item{
					{Name: "/api/new/{id} GET", Head: "open under both gates"}, {Name: "/api/new/{id} POST", Head: "open under the OAuth gate"},
				})),
			))
		})

		It("says so where the adapter lacks a feature", func() {
			r.commit(`kind='declares "protocol":1,"name":"n","version":"1"'`)
			r.commit(sound)

			_, output := r.diff(report.StatusPass, "--base HEAD~1 --all --only "+profileCheck)

			for _, feature := range []string{"settings", "routes"} {
				Expect(output).To(ContainSubstring(`Not compared: on the base the adapter does not declare the feature "` + feature))
			}
		})
	})
})
