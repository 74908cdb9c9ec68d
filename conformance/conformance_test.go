package conformance_test

import (
	"context"
	"os"
	"os/exec"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance"
	"github.com/hermes-conformance/hermes-conformance/impl/adapter"
)

const asReference = "as-reference"

func TestMain(m *testing.M) {
	conformance.Main()
	if append(os.Args, "")[1] != asReference {
		m.Run()
	} else if adapter.Run(context.Background(), "test", os.Stdin, os.Stdout, os.Stderr) != nil {
		os.Exit(1)
	}
}

func reference() []string { return []string{os.Args[0], asReference} }

func TestReference(t *testing.T) {
	conformance.Test(t, conformance.Options{Command: reference(), Only: []string{"label.marker", "reuse.running", "exec.result"}})
}

func TestGinkgo(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "conformance")
}

// A worker must not run this suite's own nodes.
var _ = BeforeSuite(func() { Expect(os.Args).NotTo(ContainElement(ContainSubstring("worker"))) })

var _ = conformance.Describe("the reference", conformance.Options{
	Command: reference(), Only: []string{"label.empty", "cleanup.persist-noop", "exec.timeout"},
})

const failingVariable = "CONFORMANCE_TEST_FAILING"

// failing makes the reference miss a contract: the variable overrides a default.
func failing() conformance.Options {
	return conformance.Options{
		Command: reference(), Only: []string{"config.defaults.container_cpu.cli"}, Env: []string{"TERMINAL_CONTAINER_CPU=2"},
	}
}

func TestFailing(t *testing.T) {
	if os.Getenv(failingVariable) == "" {
		t.Skip("it is meant to fail, in a process that a spec starts")
	}
	conformance.Test(t, failing())
}

var _ = os.Getenv(failingVariable) != "" && conformance.Describe("failing", failing())

var _ = DescribeTable("a failed check fails the user's", func(args ...string) {
	cmd := exec.Command(os.Args[0], args...)
	cmd.Env = append(os.Environ(), failingVariable+"=1")

	output, err := cmd.CombinedOutput()

	Expect(err).To(MatchError("exit status 1"))
	Expect(string(output)).To(ContainSubstring("expected  a CPU limit of 1"))
},
	Entry("test", "-test.run=TestFailing"),
	Entry("Ginkgo suite", "-test.run=TestGinkgo", "-ginkgo.focus=failing config"),
)
