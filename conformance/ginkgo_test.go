package conformance_test

import (
	"os"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

// innerVariable names the report of a suite that a spec starts.
const innerVariable = "CONFORMANCE_TEST_REPORT"

var _ = os.Getenv(innerVariable) != "" && conformance.Describe("inner", conformance.Options{
	Command: reference(), JSON: os.Getenv(innerVariable), Only: []string{"label.marker", "label.empty", "reuse.running", "race"},
})

var _ = DescribeTable("Describe runs what Ginkgo selects, reports it once and leaves nothing", func(procs string) {
	self, err := os.Executable()
	Expect(err).NotTo(HaveOccurred())
	temp, path := GinkgoT().TempDir(), filepath.Join(GinkgoT().TempDir(), "report.json")
	cmd := exec.Command("go", "tool", "ginkgo", "--no-color", "-v", procs, "--focus=^conformance inner", "--skip=label.empty.null", "--label-filter=core", self)
	cmd.Env = append(os.Environ(), innerVariable+"="+path, "TMPDIR="+temp)

	output, err := cmd.CombinedOutput()

	Expect(err).NotTo(HaveOccurred(), string(output))
	Expect(string(output)).To(And(ContainSubstring("3 Passed"), ContainSubstring(`STEP: agent 2 opens "t1"`), ContainSubstring("spec/reuse.go:")))
	r, err := report.Read(path)
	Expect(err).NotTo(HaveOccurred())
	Expect(r.Checks).To(HaveExactElements(HaveField("ID", "label.marker"), HaveField("Contract", "label.empty"), HaveField("ID", "reuse.running")))
	Expect(os.ReadDir(temp)).To(BeEmpty())
},
	Entry("in one process", "--procs=1"),
	Entry("in parallel", "--procs=2"),
)
