package shell

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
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

// FuzzReceive holds that whatever a command saves, and wherever the frames cut
// it, the status is the kept shell's and the state is whole or absent.
func FuzzReceive(f *testing.F) {
	for _, seed := range []string{"", " ", "/\n//#end", "/@n@a@\n//#end", "/a b\n\n//declare -x A=\"\n//#end\n1 1\"\n#end", "/root\n//declare -x A=\"cut sh"} {
		f.Add(seed, uint8(3), uint8(0))
	}
	f.Fuzz(func(t *testing.T, saved string, status, size uint8) {
		if strings.Contains(saved, "\x00") || strings.Contains(saved, "TOK") {
			t.Skip("bash drops NUL bytes, and no command knows the token")
		}
		var frames bytes.Buffer
		for chunk := range slices.Chunk(fmt.Appendf(nil, "  %s\n%d 0TOK  ", saved, status), int(size)+1) {
			fmt.Fprintf(&frames, "\x1eTOK%s\x00", strings.NewReplacer("\n", "@n", "@", "@a").Replace(string(chunk)))
		}
		c := &conn{token: "TOK", stdout: newStream(io.NopCloser(&frames))}

		end, err := c.receive(io.Discard, nil, nil)

		whole := end.dir+"\n//"+end.exports+"#end" == strings.TrimLeft(saved, " ")
		if err != nil || end.status != int(status) || end.left || whole != (end.dir+end.exports != "" || strings.TrimLeft(saved, " ") == "\n//#end") {
			t.Fatalf("%q was read as %+v, with the error %v", saved, end, err)
		}
	})
}
