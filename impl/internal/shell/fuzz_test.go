package shell

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
)

// chunked reads at most size bytes at a time.
type chunked struct {
	io.Reader
	size int
}

func (c chunked) Read(p []byte) (int, error) { return c.Reader.Read(p[:min(len(p), c.size)]) }

// FuzzStream holds that output around a frame arrives whole, and the frame
// apart from it, wherever the reads cut them.
func FuzzStream(f *testing.F) {
	const token = "TOK"
	const mark = "\x1e" + token
	f.Add("", "", "", uint8(0))
	f.Add("a\x1eTO", "0 0 /root", "\x1e\x1eT", uint8(0))
	f.Add("\x00\xff\x1e", "+"+mark, "TOK\x00", uint8(2))
	f.Add(strings.Repeat("\x1eT", 40), "ready 1 2", "late", uint8(255))
	f.Fuzz(func(t *testing.T, before, payload, after string, size uint8) {
		if strings.Contains(before, mark) || strings.Contains(after, mark) || strings.Contains(payload, "\x00") || len(payload) > 4096 {
			t.Skip("no command knows the token, and no shell sends such a frame")
		}
		s := newStream(io.NopCloser(chunked{strings.NewReader(before + mark + payload + "\x00" + after), int(size) + 1}))

		var out bytes.Buffer
		if got, err := s.next(token, &out); err != nil || got != payload || out.String() != before {
			t.Fatalf("got the output %q, the frame %q and the error %v", &out, got, err)
		}
		out.Reset()
		if _, err := s.next(token, &out); !errors.Is(err, io.EOF) || out.String() != after {
			t.Fatalf("after the frame, got the output %q and the error %v", &out, err)
		}
	})
}

// FuzzReceive holds that whatever a sandbox sends as a command's end, the
// result is an error or a status that it stated.
func FuzzReceive(f *testing.F) {
	for _, seed := range []string{"0 0 /root", "137 1 ", "3 0 /a b\n", "", " ", "x", "1", "1 2 /", "-1 0 /", "99999999999999999999 0 /"} {
		f.Add("'declare -x A'", seed)
	}
	f.Fuzz(func(t *testing.T, exports, last string) {
		if strings.Contains(exports+last, "\x00") || strings.HasPrefix(last, "+") || len(exports+last) > 4096 {
			t.Skip("these are not two frames of which the second is the last")
		}
		frames := "\x1eTOK+" + exports + "\x00\x1eTOK" + last + "\x00"
		c := &conn{token: "TOK", stdout: newStream(io.NopCloser(strings.NewReader(frames)))}

		end, err := c.receive(io.Discard, nil)

		if err == nil && (end.exports != exports || !strings.HasSuffix(last, end.dir) || !strings.ContainsAny(last, "0123456789")) {
			t.Fatalf("%q was read as %+v", frames, end)
		}
	})
}
