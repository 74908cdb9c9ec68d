package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

const noopCheck = "cleanup.persist-noop.close.bound"

func expectValid(schema string, document []byte) {
	GinkgoHelper()
	compiled, err := jsonschema.NewCompiler().Compile("../../../docs/schemas/" + schema)
	Expect(err).NotTo(HaveOccurred())
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(document))
	Expect(err).NotTo(HaveOccurred())
	Expect(compiled.Validate(value)).To(Succeed(), string(document))
}

func contents(path string) []byte {
	GinkgoHelper()
	data, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	return data
}

var _ = Describe("run", func() {
	It("shows a failure with its contract, the calls to blame, and how to rerun it", func() {
		output := finish(report.StatusFail, with([]string{"run", "--only", noopCheck}, "forces")...)

		Expect(output).To(MatchRegexp(`(?s)FAIL ` + noopCheck + `   In persist mode, closing a session leaves.*\n` +
			`  expected  \w{12} \(task "t1"\) untouched\n  got       stopped, then removed\n.*` +
			`agent 1  close "t1"\n.*docker   stop \w{12} grace 10s +<-\n.*docker   remove \w{12}[^\n]*<-\n.*` +
			`rerun: hermes-conformance run --only ` + noopCheck + ` -- \S+ as-adapter forces\n`))
	})

	It("gates on a baseline made from its own report", func() {
		known := filepath.Join(GinkgoT().TempDir(), "known.yaml")
		flags := only(noopCheck, "label.marker")
		_, path := judge(report.StatusFail, with(flags, "forces")...)
		expectValid("report.schema.json", contents(path))
		finish(report.StatusPass, "baseline", path, "--output", known)
		flags = append(flags, "--baseline", known)

		r, path := judge(report.StatusPass, with(flags, "forces")...)
		Expect(outcomes(r)).To(HaveKeyWithValue(noopCheck, report.KnownFailure))
		expectValid("report.schema.json", contents(path))

		r, _ = judge(report.StatusFail, flags...)
		Expect(outcomes(r)).To(HaveKeyWithValue(noopCheck, report.UnexpectedPass))
	})

	It("prints one failure of a cause, all with --verbose, and stops at the first with --fail-fast", func() {
		flags := only("cleanup.persist-noop")
		Expect(strings.Count(finish(report.StatusFail, with(append([]string{"run"}, flags...), "forces")...), "FAIL cleanup.")).To(Equal(1))
		Expect(finish(report.StatusFail, with(append([]string{"run", "--verbose"}, flags...), "forces")...)).To(ContainSubstring("FAIL cleanup.persist-noop.close.tmpfs"))

		r, path := judge(report.StatusFail, with(append(flags, "--fail-fast", "--jobs", "1"), "forces")...)
		Expect(r.Checks).To(HaveLen(1))
		Expect(r.StoppedEarly).To(BeTrue())
		expectValid("report.schema.json", contents(path))
	})

	It("gives the same in three merged shards as in one run", func() {
		flags := only("label.truncate", "cleanup.persist-noop", "exec.result")
		whole, _ := judge(report.StatusFail, with(flags, "forces")...)
		merged := filepath.Join(GinkgoT().TempDir(), "merged.json")
		merge := []string{"merge", "--json", merged}
		for _, shard := range []string{"1/3", "2/3", "3/3"} {
			path := filepath.Join(GinkgoT().TempDir(), "shard.json")
			begin(with(append([]string{"run", "--shard", shard, "--json", path}, flags...), "forces")...).Wait()
			merge = append(merge, path)
		}

		finish(report.StatusFail, merge...)

		r, err := report.Read(merged)
		Expect(err).NotTo(HaveOccurred())
		Expect(outcomes(r)).To(Equal(outcomes(whole)))
		Expect(r.Selection).To(Equal(whole.Selection))
	})

	It("keeps the value of --env out of every report, and out of what --keep saves", func() {
		const secret = `pass"word-123`
		dir := GinkgoT().TempDir()
		flags := []string{"run", "--only", closingCheck, "--env", "KEY=" + secret, "--keep", "--work-dir", dir}
		for _, format := range []string{"json", "junit", "html", "markdown"} {
			flags = append(flags, "--"+format, filepath.Join(dir, format))
		}

		output := finish(report.StatusFail, with(flags, "leaks", "KEY")...)

		Expect(output).To(ContainSubstring("the key is [secret]"))
		Expect(output).NotTo(ContainSubstring("word-123"))
		files, err := filepath.Glob(filepath.Join(dir, "*-kept", closingCheck, "*.*"))
		Expect(err).NotTo(HaveOccurred())
		Expect(files).To(ContainElements(HaveSuffix("journal.jsonl"), HaveSuffix("agent-1.log")))
		for _, format := range []string{"json", "junit", "html", "markdown"} {
			files = append(files, filepath.Join(dir, format))
		}
		for _, file := range files {
			Expect(string(contents(file))).NotTo(ContainSubstring("word-123"), file)
		}
		Expect(string(contents(filepath.Join(dir, "html")))).NotTo(ContainSubstring("<b>rejected"))
	})

	DescribeTable("does not run what the handshake rules out", func(fields, check string, outcome report.Outcome) {
		fields = greeting + `,"areas":["container","reuse","dashboard"]` + fields
		r, _ := judge(report.StatusPass, with(only(check, "dashboard.gated.token"), "declares", fields)...)
		Expect(outcomes(r)).To(Equal(map[string]report.Outcome{check: outcome, "dashboard.gated.token": report.Pass}))
	},
		Entry("an area", "", "label.marker", report.NotApplicable),
		Entry("a tool", "", "reuse.all-tools.file-first", report.NotApplicable),
		Entry("an entry point", "", "container.forward-env.both.gateway", report.NotApplicable),
		Entry("the CLI", `,"transport":"api"`, "container.binary.path", report.NotApplicable),
		Entry("the fake engine", `,"needs_shell":true`, "reuse.adopts", report.NeedsDocker),
	)

	It("reports the edition, the features and the commit, and reruns in the same edition", func() {
		fields := greeting + `,"edition":"0.19.0","features":["raw"],"commit":"abc123"`
		r, path := judge(report.StatusPass, with(only("label.marker"), "declares", fields)...)
		Expect(r.Edition).To(Equal("0.19.0"))
		Expect(r.Implementation).To(And(HaveField("Commit", "abc123"), HaveField("Features", ConsistOf("raw"))))
		expectValid("report.schema.json", contents(path))

		r, _ = judge(report.StatusFail, with(append(only(noopCheck), "--edition", "0.16"), "forces")...)
		Expect(r.Checks[0].Rerun).To(ContainSubstring(" --edition 0.16 "))

		r, _ = judge(report.StatusPass, only("label.marker")...)
		Expect(r.Edition).To(Equal(slices.Max(spec.Editions())))
	})

	It("fails when a required area is not declared", func() {
		flags := append(only("label.marker", "container.hardening"), "--require", "container")
		judge(report.StatusFail, with(flags, "declares", greeting)...)
	})

	It("names what the fakes do not model, and gives no verdict on nothing", func() {
		r, _ := judge(report.StatusError, with(only("label.marker"), "uses-network")...)
		Expect(r.Checks).To(ConsistOf(And(HaveField("Outcome", report.NeedsDocker), HaveField("Reason", ContainSubstring("network")))))
	})

	It("lets no call that the fakes lack hide a leak from --require", func() {
		run := append([]string{"run"}, only("label.marker", "cleanup.opt-out.close")...)
		Expect(finish(report.StatusFail, with(run, "never-closes")...)).To(ContainSubstring("(2 checks)  cleanup.opt-out is broken"))

		const line = "\nskipped 2: the fakes lack GET /containers/ID/top; use --engine docker\n"
		Expect(finish(report.StatusPass, with(run, "never-closes", "/top")...)).To(
			ContainSubstring(line + "PASS with 0 known failures and 2 blind checks"))
		Expect(finish(report.StatusFail, with(append(run, "--require", "cleanup"), "never-closes", "/top")...)).To(
			And(ContainSubstring("CAUSE 1 of 1 (2 checks, 2 not judged)"), ContainSubstring(line)))
	})

	It("names the contract to mend first, and skips nothing for a call that only the search for it made", func() {
		r, _ := judge(report.StatusFail, with(only("cleanup.exit-noop.bound"), "lists-at-close")...)
		Expect(r.Checks).To(ConsistOf(And(HaveField("Stage", report.StagePromise), HaveField("BlockedBy", "cleanup.persist-noop"))))
	})

	It("speaks the protocol of the schema", func() {
		dir := GinkgoT().TempDir()
		judge(report.StatusPass, with(only("cleanup.idle.opt-out", closingCheck, "label.empty.null", "config.yaml-wins.gateway-turn",
			"config.defaults.timeout.cli", "config.set-mirror.docker_env", "dashboard.gated.oauth"), "records", dir)...)

		transcripts, _ := filepath.Glob(filepath.Join(dir, "*"))
		seen := map[string]bool{}
		for _, transcript := range transcripts {
			ops := map[int]string{}
			for line := range bytes.Lines(contents(transcript)) {
				expectValid("protocol.schema.json", line)
				var message struct {
					ID     int
					Op     string
					Result json.RawMessage
				}
				Expect(json.Unmarshal(line, &message)).To(Succeed())
				if message.Op != "" {
					ops[message.ID], seen[message.Op] = message.Op, true
				}
				if op := ops[message.ID]; message.Result != nil && slices.Contains([]string{"handshake", "open", "exec", "config_get", "serve"}, op) {
					expectValid("protocol.schema.json#/$defs/"+op+"_result", message.Result)
				}
			}
		}
		Expect(seen).To(HaveLen(11))
	})

	DescribeTable("refuses bad usage", func(line, cause string) {
		Expect(finish(report.StatusError, strings.Fields(line)...)).To(ContainSubstring(cause))
	},
		Entry(nil, "run --engine podman", `not "podman"`),
		Entry(nil, "run --level all", `not "all"`),
		Entry(nil, "run --only reuse.runing", `matches no check, contract or area; did you mean reuse.running?`),
		Entry(nil, "run --only [", "no glob"),
		Entry(nil, "run --only race --level core", "leave no check"),
		Entry(nil, "run --shard 4/3", "I/N"),
		Entry(nil, "run --jobs -1", "jobs"),
		Entry(nil, "run --timeout-scale 0", "above 0"),
		Entry(nil, "run --require labels", `no area "labels"`),
		Entry(nil, "run --env DOCKER_HOST=x", "the suite controls"),
		Entry(nil, "run --env NOT_SET_ANYWHERE", "not set"),
		Entry(nil, "run ./adapter", "goes after --"),
		Entry(nil, "run --hermes . -- true", "either"),
		Entry(nil, "run --hermes .", "no Hermes checkout"),
		Entry(nil, "run --baseline absent.yaml", "absent.yaml"),
		Entry(nil, "run --frobnicate", "unknown flag"),
		Entry(nil, "explain nothing", "matches no check"),
	)
})

var _ = Describe("with no daemon", func() {
	var socket string
	BeforeEach(func() {
		socket = "unix:///nonexistent/docker.sock"
		GinkgoT().Setenv("DOCKER_HOST", socket)
	})

	It("run says what it tried", func() {
		Expect(finish(report.StatusError, "run", "--engine", "docker")).To(ContainSubstring("tried " + socket + " (DOCKER_HOST)"))
	})

	It("doctor says how to fix that, and still tries the adapter", func() {
		Expect(finish(report.StatusError, "doctor")).To(MatchRegexp(`(?s)FAIL +daemon.*Start Docker.*ok +adapter`))
	})
})

var _ = Describe("doctor", func() {
	doctor := []string{"doctor", "--engine", "fake"}

	It("tries each declared area, and takes a broken contract for no fault", func() {
		output := finish(report.StatusPass, with(doctor, "declares", greeting+`,"areas":["label","exec"],"edition":"0.18"`)...)
		Expect(output).To(MatchRegexp(`edition 0.18.2\nok +label +can be judged \(label.marker: pass\)\nok +exec +`))
	})

	It("stops with one message where the adapter cannot work", func() {
		Expect(strings.Count(finish(report.StatusError, with(doctor, "gives-up")...), "a package is missing")).To(Equal(1))
	})
})

var _ = It("list and explain describe the catalogue", func() {
	Expect(strings.Count(finish(0, "list"), "\n")).To(Equal(len(spec.Catalogue())))
	Expect(finish(0, "list", "--only", "exec.timeout")).To(MatchRegexp(`^exec.timeout +core +from 0.15.1 +real Docker\n$`))
	Expect(finish(0, "explain", "reaper.floor")).To(ContainSubstring("at least 120 s"))
})
