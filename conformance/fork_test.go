package conformance_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

const module = "github.com/hermes-conformance/hermes-conformance"

func contents(path string) string {
	GinkgoHelper()
	text, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	return string(text)
}

var _ = It("the manual's example adds a check from a module of its own", func() {
	dir := GinkgoT().TempDir()
	checkout, err := filepath.Abs("..")
	Expect(err).NotTo(HaveOccurred())
	self, err := os.Executable()
	Expect(err).NotTo(HaveOccurred())
	write := func(name, text string) {
		Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700)).To(Succeed())
	}
	run := func(command ...string) (string, error) {
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Dir = dir
		output, err := cmd.CombinedOutput()
		return string(output), err
	}
	labelling := func(team string) {
		write("my-adapter", fmt.Sprintf("#!/bin/sh\nTERMINAL_DOCKER_EXTRA_ARGS='[\"--label=team=%s\"]' exec '%s' %s\n", team, self, asReference))
	}
	_, example, _ := strings.Cut(contents("../docs/checks.md"), "```go\n")
	example, _, _ = strings.Cut(example, "```")
	write("fork_test.go", strings.Replace(example, "Only:", `JSON: "report.json", Only:`, 1))
	// The checkout's own requirements spare the test a visit to the module proxy.
	write("go.mod", strings.Replace(contents("../go.mod"), module, "fork", 1)+fmt.Sprintf("require %s v0.0.0\nreplace %[1]s => %q\n", module, checkout))
	write("go.sum", contents("../go.sum"))
	Expect(run("go", "test", "-vet=off", "-c", "-o", "fork.test")).To(BeEmpty())

	labelling("blue")
	Expect(run("./fork.test", "-test.v")).To(ContainSubstring("--- PASS: TestConformance/acme.team-label"))

	labelling("red")
	output, err := run("./fork.test")
	Expect(err).To(MatchError("exit status 1"))
	Expect(output).To(And(ContainSubstring("got       team=red"), ContainSubstring("fork_test.go:15")))
	r, err := report.Read(filepath.Join(dir, "report.json"))
	Expect(err).NotTo(HaveOccurred())
	Expect(r.Suite.Added).To(ConsistOf("acme.team-label"))
})
