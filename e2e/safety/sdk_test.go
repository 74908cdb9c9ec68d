//go:build e2e

package safety_test

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/testenv"
)

// pythonWithSDK returns an interpreter that has docker-py whatever its environment.
func pythonWithSDK() string {
	GinkgoHelper()
	var failures error
	for _, python := range []string{"/usr/bin/python3", "python3"} {
		path, err := exec.Command(python, "-I", "-c", "import sys; from docker import from_env; print(sys.executable)").Output()
		if err == nil {
			return strings.TrimSpace(string(path))
		}
		failures = errors.Join(failures, err)
	}
	testenv.Need("REQUIRE_PYTHON", "Python with docker-py", failures)
	return ""
}

const sdkExample = "../../docs/examples/sdk_adapter.py"

// editedExample returns a copy of the example with one change.
func editedExample(old, changed string) string {
	GinkgoHelper()
	source, err := os.ReadFile(sdkExample)
	Expect(err).NotTo(HaveOccurred())
	Expect(strings.Count(string(source), old)).To(Equal(1))
	path := filepath.Join(GinkgoT().TempDir(), "adapter.py")
	Expect(os.WriteFile(path, []byte(strings.Replace(string(source), old, changed, 1)), 0o600)).To(Succeed())
	return path
}

// The example uses events, logs, archives, a volume, a network and a health check in each first open.
var _ = Describe("an implementation on an SDK", Ordered, ContinueOnFailure, func() {
	var suite, python string
	BeforeAll(func() {
		testenv.Docker()
		python, suite = pythonWithSDK(), testenv.Build("conformance/cmd/hermes-conformance")
	})
	run := func(dir, adapter string, flags ...string) *gexec.Session {
		args := append([]string{"run", "--work-dir", dir, "--jobs", "2"}, flags...)
		return start(exec.Command(suite, append(args, "--", python, adapter)...))
	}

	DescribeTable("gets one verdict on both engines, and leaves nothing", func(adapter func() string, status int, want map[string]string) {
		for _, engine := range []string{"fake", "docker"} {
			By(engine)
			dir, file := GinkgoT().TempDir(), filepath.Join(GinkgoT().TempDir(), "report.json")
			flags := []string{"--engine", engine, "--json", file}
			for id := range want {
				flags = append(flags, "--only", id)
			}
			session := run(dir, adapter(), flags...)
			id := runOf(dir)
			Expect(session.Wait()).To(gexec.Exit(status))

			var report struct {
				Checks []struct{ ID, Outcome string }
			}
			text, err := os.ReadFile(file)
			Expect(errors.Join(err, json.Unmarshal(text, &report))).To(Succeed())
			got := map[string]string{}
			for _, c := range report.Checks {
				got[c.ID] = c.Outcome
			}
			Expect(got).To(Equal(want))
			Expect(madeBy(id)).To(BeEmpty())
		}
	},
		Entry("as the example is", func() string { return sdkExample }, 0,
			map[string]string{"label.marker": "pass", "label.identity.root-home": "pass"}),
		Entry("with a bug", func() string { return editedExample(`"hermes-agent": "1"`, `"hermes-agent": "yes"`) }, 1,
			map[string]string{"label.marker": "fail"}),
	)

	It("has a fixed name in two checks at once, and leaves nothing after Ctrl-C", func() {
		// The first open of a run, whose task begins with hc-, goes through.
		const opened = `Sandbox(params["task"])` + "\n"
		hangs := editedExample(opened, opened+`        params["task"].startswith("hc-") or threading.Event().wait()`+"\n")
		dir := GinkgoT().TempDir()
		session := run(dir, hangs, "--engine", "docker", "--only", "label.marker", "--only", "label.identity.root-home")
		id := runOf(dir)
		for _, check := range []string{id + "-1", id + "-2"} {
			Eventually(docker).WithArguments("ps", "--filter=label=hermes-conformance.check="+check, "--format={{.Networks}}").
				Should(Equal("hc-" + check + "-sandboxes"))
			Expect(docker("volume", "ls", "-q", "--filter=name="+check)).To(HavePrefix("hc-" + check + "-home-"))
		}
		Expect(docker("network", "ls", "-q", "--filter=name="+id+"-0")+docker("volume", "ls", "-q", "--filter=name="+id+"-0")).
			To(BeEmpty(), "what the first open made goes at its end")

		Expect(session.Interrupt().Wait()).To(gexec.Exit(2))

		Expect(madeBy(id)).To(BeEmpty())
	})
})
