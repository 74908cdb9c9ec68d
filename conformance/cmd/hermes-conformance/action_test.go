package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

// Stand-ins for the download of Go, and for a Go whose build is this test binary.
const (
	standInCurl = `#!/bin/sh
while [ $# -gt 2 ]; do shift; done
case $2 in
*mode=json*) for v in 99.0.1 "$SERIES.9" "$SERIES.12" "${SERIES}rc1" "$SERIES.0"; do echo "\"filename\": \"go$v.$PLATFORM.tar.gz\","; done >"$1" ;;
*/"go$SERIES.12.$PLATFORM.tar.gz") tar -czf "$1" -C "${0%/*}/archive" go ;;
*) exit 22 ;;
esac
`
	standInGo = `#!/bin/sh
for folder in "$GOCACHE" "$GOMODCACHE"; do case $folder in "$RUNNER_TEMP"/*) ;; *) exit 9 ;; esac; done
[ -z "$GOROOT" ] && [ -f "$3/go.mod" ] && echo 'exec "$SUITE" ` + asCommand + ` "$@"' >"$5" && chmod +x "$5"
`
)

func goSeries() string {
	return string(regexp.MustCompile(`(?m)^go (\d+\.\d+)`).FindSubmatch(contents("../../../go.mod"))[1])
}

// act runs the action's script in a checkout, and returns its output and the job summary.
func act(status int, checkout repository, inputs ...string) (output, summary string) {
	GinkgoHelper()
	runner := repository{GinkgoT().TempDir()}
	runner.write("curl", standInCurl)
	runner.write("archive/go/bin/go", standInGo)
	runner.write("summary", "")
	action, err := filepath.Abs("../../../.github/actions/conformance")
	Expect(err).NotTo(HaveOccurred())
	cmd := exec.Command("bash", action+"/run.sh")
	cmd.Dir, cmd.Env = checkout.dir, append(os.Environ(),
		"PATH="+runner.dir+":"+os.Getenv("PATH"), "SUITE="+self(), "SERIES="+goSeries(), "PLATFORM="+runtime.GOOS+"-"+runtime.GOARCH,
		"GOROOT=/the/callers", "GITHUB_ACTIONS=true", "GITHUB_ACTION_PATH="+action, "RUNNER_TEMP="+runner.dir,
		"GITHUB_STEP_SUMMARY="+runner.dir+"/summary", "GITHUB_PATH="+runner.dir+"/changed", "GITHUB_ENV="+runner.dir+"/changed")
	for _, name := range regexp.MustCompile(`INPUT_\w+`).FindAllString(string(contents(action+"/action.yml")), -1) {
		cmd.Env = append(cmd.Env, name+"=")
	}
	cmd.Env = append(cmd.Env, "INPUT_ENGINE=fake", "INPUT_REPORT_DIR=reports", "INPUT_ADAPTER=./adapter", "INPUT_ARGS=--only '"+noopCheck+"' --only "+profileCheck)
	cmd.Env = append(cmd.Env, inputs...)
	session, err := gexec.Start(cmd, GinkgoWriter, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	Expect(session.Wait()).To(gexec.Exit(status))
	Expect(runner.dir + "/changed").NotTo(BeAnExistingFile())
	return string(session.Out.Contents()) + string(session.Err.Contents()), string(contents(runner.dir + "/summary"))
}

var _ = Describe("the GitHub action", func() {
	var origin repository
	var fork string
	BeforeEach(func() {
		origin = newRepository()
		origin.commit()
		fork = origin.commit(breaksProfile)
		origin.git("checkout", "--quiet", "-b", "topic")
		origin.commit(breaksProfile, breaksNoop)
		origin.git("checkout", "--quiet", "main")
		origin.commit(sound)
	})
	expectRegression := func(checkout repository) {
		GinkgoHelper()
		var d diffJSON
		Expect(json.Unmarshal(contents(checkout.dir+"/reports/report.json"), &d)).To(Succeed())
		Expect(d.Base.Implementation.Commit).To(Equal(fork))
		Expect(d.Regressed).To(ConsistOf(noopCheck))
	}

	It("fetches the merge base into a shallow checkout, however far back, and gates on it", func() {
		for range 40 {
			origin.git("commit", "--quiet", "--allow-empty", "--message", "More")
		}
		checkout := origin.clone("--depth=1", "--branch=topic")
		refs := checkout.git("show-ref", "--head")

		output, summary := act(report.StatusFail, checkout, "INPUT_BASE=main", "INPUT_BUILD=test -x 'adapter'")

		expectRegression(checkout)
		Expect(summary).To(ContainSubstring("FAIL with 1 regression"))
		Expect(output).To(MatchRegexp(`(?m)^::error title=.*cleanup.persist-noop`))
		Expect(checkout.git("show-ref", "--head")).To(Equal(refs))
	})

	It("leaves a whole clone whole", func() {
		checkout := origin.clone("--branch=topic")
		act(report.StatusFail, checkout, "INPUT_BASE=origin/main")
		expectRegression(checkout)
		Expect(checkout.git("rev-parse", "--is-shallow-repository")).To(Equal("false"))
	})

	It("is a plain run without a base", func() {
		_, summary := act(report.StatusPass, origin)
		Expect(summary).To(ContainSubstring("PASS"))
		Expect(report.Read(origin.dir + "/reports/report.json")).To(HaveField("Checks", HaveLen(2)))
	})

	DescribeTable("says what it could not get", func(input, message string) {
		output, _ := act(report.StatusError, origin.clone("--depth=1"), input)
		Expect(output).To(ContainSubstring("::error::" + message))
	},
		Entry(nil, "INPUT_BASE=nope", "Could not fetch base"),
		Entry(nil, "INPUT_BASE=main:refs/heads/other", "base takes a branch"),
		Entry(nil, "PLATFORM=plan9-arm", "Could not get Go"),
	)
})

var _ = It("the release workflow takes the newest patch of the Go in go.mod", func() {
	Expect(string(contents("../../../.github/workflows/release.yml"))).To(MatchRegexp(`go-version: "` + goSeries() + `"\s+check-latest: true`))
})
