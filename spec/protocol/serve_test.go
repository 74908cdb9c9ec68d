package protocol_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

func TestProtocol(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "protocol")
}

func ExampleServe() {
	requests := strings.NewReader(`{"id":1,"op":"open","params":{"task":"t1"}}`) // os.Stdin
	err := protocol.Serve(context.Background(), requests, os.Stdout, protocol.Adapter{
		Handshake: protocol.Handshake{Name: "my-port", Version: "0.3.0"},
		Open: func(_ context.Context, p protocol.OpenParams) (protocol.OpenResult, error) {
			return protocol.OpenResult{Warnings: []string{"opened " + *p.Task}}, nil
		},
	})
	fmt.Println(err)
	// Output:
	// {"id":1,"result":{"warnings":["opened t1"]}}
	// <nil>
}

func serve(a protocol.Adapter, requests ...string) ([]string, error) {
	var out strings.Builder
	err := protocol.Serve(context.Background(), strings.NewReader(strings.Join(requests, "\n")), &out, a)
	return strings.Split(strings.TrimSpace(out.String()), "\n"), err
}

var _ = Describe("Serve", func() {
	DescribeTable("answers", func(request, response string) {
		Expect(serve(protocol.Adapter{
			Handshake: protocol.Handshake{Name: "n", Version: "v"},
			Settle:    func(context.Context) error { return nil },
			Turn:      func(context.Context) error { return errors.New("") },
			Close: func(context.Context, protocol.CloseParams) error {
				return fmt.Errorf("%w: force", errors.ErrUnsupported)
			},
		}, request)).To(ConsistOf(MatchJSON(response)))
	},
		Entry("the handshake", `{"id":1,"op":"handshake"}`, `{"id":1,"result":{"protocol":1,"name":"n","version":"v"}}`),
		Entry("a success", `{"id":2,"op":"settle","later":true}`, `{"id":2,"result":{}}`),
		Entry("an error, even an empty one", `{"id":3,"op":"turn"}`, `{"id":3,"error":""}`),
		Entry("a nil function", `{"id":4,"op":"open"}`, `{"id":4,"unsupported":"unsupported operation: open"}`),
		Entry("an unknown operation", `{"id":5,"op":"fly"}`, `{"id":5,"unsupported":"unsupported operation: fly"}`),
		Entry("ErrUnsupported", `{"id":6,"op":"close"}`, `{"id":6,"unsupported":"unsupported operation: force"}`),
	)

	It("lets requests overlap, and answers all before it returns", func() {
		met := make(chan struct{})
		Expect(serve(protocol.Adapter{
			Settle: func(context.Context) error { <-met; return nil },
			Turn:   func(context.Context) error { close(met); return nil },
		}, `{"id":1,"op":"settle"}`, "", `{"id":2,"op":"turn"}`)).To(HaveLen(2))
	})

	DescribeTable("stops at a line that is", func(line, cause string) {
		_, err := serve(protocol.Adapter{}, line)
		Expect(err).To(MatchError(ContainSubstring(cause)))
	},
		Entry("no JSON", "hello", "invalid character"),
		Entry("too long", strings.Repeat("x", protocol.MaxLine+2), "too long"),
	)
})
