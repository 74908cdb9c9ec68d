package shell

import (
	"bytes"
	"errors"
	"io"
)

// stream splits one of a shell's outputs into frames and the bytes between them.
type stream struct {
	io.ReadCloser
	buffer []byte
	unread []byte
}

func newStream(r io.ReadCloser) *stream {
	return &stream{ReadCloser: r, buffer: make([]byte, 64<<10)}
}

// next copies output to w up to the next frame with the given token, and
// returns that frame's payload. Write errors are w's own concern.
func (s *stream) next(token string, w io.Writer) (string, error) {
	mark := []byte("\x1e" + token)
	for {
		start := frameStart(s.unread, mark)
		s.pass(start, w)
		if rest, ok := bytes.CutPrefix(s.unread, mark); ok {
			if payload, after, whole := bytes.Cut(rest, []byte{0}); whole {
				s.unread = after
				return string(payload), nil
			}
		}
		kept := copy(s.buffer, s.unread)
		if kept == len(s.buffer) {
			return "", errors.New("the shell sent a frame that is too long")
		}
		n, err := s.Read(s.buffer[kept:])
		s.unread = s.buffer[:kept+n]
		if errors.Is(err, io.EOF) {
			s.pass(len(s.unread), w)
		}
		if err != nil {
			return "", err
		}
	}
}

func (s *stream) pass(n int, w io.Writer) {
	if n > 0 {
		_, _ = w.Write(s.unread[:n])
		s.unread = s.unread[n:]
	}
}

// frameStart returns where mark begins in data, counting a beginning that the
// end of data cuts short, or else the length of data.
func frameStart(data, mark []byte) int {
	if i := bytes.Index(data, mark); i >= 0 {
		return i
	}
	i := max(0, len(data)-len(mark))
	for !bytes.HasPrefix(mark, data[i:]) {
		i++
	}
	return i
}

// guardedWriter reports its first failure and discards from then on, so that
// the shell's output is still drained.
type guardedWriter struct {
	to   io.Writer
	fail func(error)
}

func (g *guardedWriter) Write(p []byte) (int, error) {
	if g.to != nil {
		if _, err := g.to.Write(p); err != nil {
			g.to = nil
			g.fail(err)
		}
	}
	return len(p), nil
}

// excerpt keeps the beginning of what is written to it.
type excerpt []byte

func (e *excerpt) Write(p []byte) (int, error) {
	*e = append(*e, p[:min(len(p), 2048-len(*e))]...)
	return len(p), nil
}
