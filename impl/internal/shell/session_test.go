package shell_test

import (
	"context"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/impl/internal/shell"
)

var _ = It("a session has a directory of its own, and the pool's variables", func(ctx context.Context) {
	l := newLocal()
	in := func(session, script string) string {
		var out strings.Builder
		Expect(l.Run(ctx, shell.Command{Script: script, Stdout: &out, Session: session})).To(BeZero())
		return strings.TrimSpace(out.String())
	}

	in("", "cd /usr")
	in("one", "cd /etc; export A=1")

	Expect(in("two", "echo $PWD $A")).To(Equal(l.home + " 1"))
	Expect(in("one", "pwd")).To(Equal("/etc"))
	Expect(in("", "pwd")).To(Equal("/usr"))
	Expect(l.moved.Load()).To(HaveValue(Equal("/usr")))
})
