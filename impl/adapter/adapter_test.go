package adapter_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/impl/adapter"
	"github.com/hermes-conformance/hermes-conformance/impl/config"
)

func TestAdapter(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "adapter")
}

// The conformance suite judges everything that reaches an engine.
var _ = Describe("the adapter", func() {
	var (
		home string
		ask  func(op, params string) string
	)
	BeforeEach(func() {
		home = GinkgoT().TempDir()
		GinkgoT().Setenv("HERMES_HOME", home)
		GinkgoT().Setenv("HERMES_DOCKER_BINARY", filepath.Join(home, "no-docker"))
		for _, key := range config.Keys() {
			GinkgoT().Setenv(key.Variable, "")
		}
		stdin, requests := io.Pipe()
		responses, stdout := io.Pipe()
		ended := make(chan error, 1)
		go func() { ended <- adapter.Run(context.Background(), "test", stdin, stdout, GinkgoWriter) }()
		DeferCleanup(func() {
			Expect(requests.Close()).To(Succeed())
			Expect(<-ended).To(Succeed())
		})
		lines := bufio.NewScanner(responses)
		ask = func(op, params string) string {
			fmt.Fprintf(requests, `{"id": 1, "op": %q, "params": %s}`+"\n", op, params)
			Expect(lines.Scan()).To(BeTrue())
			return lines.Text()
		}
	})

	DescribeTable("follows the edition of the handshake",
		func(params, answer string) { Expect(ask("handshake", params)).To(ContainSubstring(answer)) },
		Entry("none", `{"protocol": 1}`, `"edition":"0.15.1"`),
		Entry("a series", `{"protocol": 1, "edition": "0.18"}`, `"edition":"0.18.2"`),
		Entry("an unknown one", `{"protocol": 1, "edition": "9"}`, `"error":"unknown edition`),
	)
	const timeout = `{"key": "terminal.timeout"}`

	It("loads the settings at first need, and again at a turn", func() {
		Expect(ask("config_get", timeout)).To(ContainSubstring(`"value":180`))
		Expect(ask("config_set", `{"key": "terminal.timeout", "value": "7"}`)).To(ContainSubstring(`"result"`))
		Expect(ask("turn", "{}")).To(ContainSubstring(`"result"`))
		Expect(ask("config_get", timeout)).To(ContainSubstring(`"value":7`))
	})

	It("reports bad settings from a start or an open, and not from a close", func() {
		Expect(os.WriteFile(filepath.Join(home, "config.yaml"), []byte("terminal: {timeout: soon}"), 0o600)).To(Succeed())
		Expect(ask("start", `{"entry_point": "cli"}`)).To(MatchRegexp(`"error":.*timeout.*soon`))
		Expect(ask("open", `{"task": "t"}`)).To(MatchRegexp(`"error":.*timeout.*soon`))
		Expect(ask("close", `{"task": "t", "way": "close"}`)).To(ContainSubstring(`"result"`))
	})

	DescribeTable("supplies nothing that the library lacks", func(op, params, answer string) {
		Expect(ask(op, params)).To(MatchRegexp(answer))
	},
		Entry("an entry point", "start", `{"entry_point": "cron"}`, `"unsupported":.*cron`),
		Entry("a way to close", "close", `{"task": "t", "way": "turn"}`, `"unsupported":.*turn`),
		Entry("an open before a command", "exec", `{"task": "t", "command": "true"}`, `"error":.*not open`),
	)
})
