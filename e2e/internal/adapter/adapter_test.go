package adapter_test

import (
	"context"
	"errors"
	"os/exec"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/adapter"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

func TestAdapter(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Adapter")
}

// answering starts an adapter that reads one request and then runs script.
func answering(script string) *adapter.Process {
	p, err := adapter.Start(exec.Command("sh", "-c", "read -r request; "+script))
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(p.KillGroup)
	return p
}

var _ = Describe("an adapter", func() {
	It("returns the result with its request's id, even as the adapter ends", func(ctx SpecContext) {
		p := answering(`echo '{"id":9,"result":{"status":9}}'; echo '{"id":1,"result":{"status":3}}'`)
		Expect(p.Exec(ctx, "t", protocol.ExecParams{})).To(HaveField("Status", 3))
		Expect(p.Exit(ctx)).To(Succeed())
	})

	DescribeTable("reports", func(ctx SpecContext, script string, want types.GomegaMatcher) {
		Expect(answering(script).Open(ctx, "t")).To(want)
	},
		Entry("an error", `echo '{"id":1,"error":"no daemon"}'`, MatchError("open: no daemon")),
		Entry("what is absent", `echo '{"id":1,"unsupported":"open"}'`, MatchError(errors.ErrUnsupported)),
		Entry("a crash", "exit 3", MatchError(adapter.ErrEnded)),
		Entry("a line that is no response", "echo hello; sleep 600", MatchError(ContainSubstring(`"hello"`))),
	)

	It("gives up on an adapter that hangs, and kills it", func(ctx SpecContext) {
		p := answering("sleep 600")
		ended, cancel := context.WithCancel(ctx)
		cancel()
		Expect(p.Open(ended, "t")).To(MatchError(context.Canceled))
		Expect(p.Exit(ended)).To(MatchError(context.Canceled))
		Expect(p.Open(ctx, "t")).To(MatchError(adapter.ErrEnded))
	})
})
