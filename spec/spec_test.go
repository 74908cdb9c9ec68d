package spec_test

import (
	"context"
	"flag"
	"os"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance"
	"github.com/hermes-conformance/hermes-conformance/impl/adapter"
)

var (
	engine  = flag.String("engine", "fake", "the engine of the contracts: fake or docker")
	edition = flag.String("edition", "latest", "the Hermes release whose contracts run")
)

// asReference makes a copy of the test binary the reference's adapter.
const asReference = "as-reference"

func TestMain(m *testing.M) {
	conformance.Main()
	if append(os.Args, "")[1] != asReference {
		m.Run()
	} else if adapter.Run(context.Background(), "test", os.Stdin, os.Stdout, os.Stderr) != nil {
		os.Exit(1)
	}
}

// TestContracts runs every contract on the reference.
func TestContracts(t *testing.T) {
	RegisterFailHandler(Fail)
	conformance.Describe("the reference:", conformance.Options{Command: []string{os.Args[0], asReference}, Engine: *engine, Edition: *edition})
	RunSpecs(t, "spec")
}
