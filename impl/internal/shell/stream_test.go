package shell

import (
	"bytes"
	"io"
	"strings"
	"testing/iotest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("a stream", func() {
	It("finds frames that arrive a byte at a time, among near misses", func() {
		s := newStream(io.NopCloser(iotest.OneByteReader(strings.NewReader("a\x1eTO\x1e\x1eTOKone\x00b\x1eTOK\x00c\x1eT"))))
		var out bytes.Buffer
		Expect(s.next("TOK", &out)).To(Equal("one"))
		Expect(s.next("TOK", &out)).To(BeEmpty())
		Expect(s.next("TOK", &out)).Error().To(MatchError(io.EOF))
		Expect(out.String()).To(Equal("a\x1eTO\x1ebc\x1eT"))
	})

	It("refuses a frame that never ends", func() {
		s := newStream(io.NopCloser(strings.NewReader("\x1eTOK" + strings.Repeat("x", 1<<20))))
		Expect(s.next("TOK", io.Discard)).Error().To(MatchError(ContainSubstring("too long")))
	})
})
