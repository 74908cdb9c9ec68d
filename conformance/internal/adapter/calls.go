package adapter

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/hermes-conformance/hermes-conformance/spec"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// Unsupported is the answer for an operation that the implementation lacks.
type Unsupported string

func (u Unsupported) Error() string { return string(u) }

// Fatal is an adapter's word that it is not set up to work at all.
type Fatal string

func (f Fatal) Error() string { return string(f) }

// limit, as the cause of a context's end, is the time that a message should name.
type limit time.Duration

func (l limit) Error() string { return "no answer within " + time.Duration(l).String() }

// Call makes one request. Its error is a [spec.Refusal], an [Unsupported], a
// [Fatal], or else describes a hang, a crash or a violation.
func (p *Process) Call(ctx context.Context, op protocol.Op, params, result any) error {
	began := time.Now()
	answer, err := p.send(op, params)
	if err != nil {
		return err
	}
	select {
	case response := <-answer:
		return p.interpret(op, response, result)
	case <-ctx.Done():
		hint := ""
		if n := p.unfinished.Load(); n > 0 {
			hint = fmt.Sprintf("; %d bytes have come without the newline that ends a response", n)
		}
		waited := time.Since(began).Round(100 * time.Millisecond)
		if stated, ok := errors.AsType[limit](context.Cause(ctx)); ok {
			waited = time.Duration(stated)
		}
		return fmt.Errorf("the adapter did not answer %s within %s%s", op, waited, hint)
	case <-p.silent:
	}
	select {
	case response := <-answer:
		return p.interpret(op, response, result)
	default:
		return p.explainSilence(op)
	}
}

func (p *Process) send(op protocol.Op, params any) (<-chan protocol.Response, error) {
	if params == nil {
		params = struct{}{}
	}
	encoded, err := json.Marshal(params)
	if err != nil {
		return nil, err
	}
	answer := make(chan protocol.Response, 1)
	p.mu.Lock()
	p.lastID++
	request := protocol.Request{ID: p.lastID, Op: op, Params: encoded}
	p.pending[request.ID] = answer
	p.mu.Unlock()
	// An adapter that does not read blocks the write. That, like a broken pipe,
	// shows as the lack of an answer.
	go func() {
		p.writing.Lock()
		defer p.writing.Unlock()
		_ = json.NewEncoder(p.stdin).Encode(request)
	}()
	return answer, nil
}

func (p *Process) interpret(op protocol.Op, response protocol.Response, result any) error {
	switch {
	case response.Unsupported != nil:
		return Unsupported(fmt.Sprintf("%s is unsupported: %s", op, clip(*response.Unsupported, maxMessage)))
	case response.Error != nil && response.Fatal:
		return Fatal(clip(*response.Error, maxMessage))
	case response.Error != nil:
		return spec.Refusal(clip(*response.Error, maxMessage))
	case result == nil:
		return nil
	}
	if err := json.Unmarshal(response.Result, result); err != nil {
		return p.violate(fmt.Errorf("the adapter's result for %s has the wrong form: %s", op, explainJSON(err)))
	}
	return nil
}

func (p *Process) explainSilence(op protocol.Op) error {
	if err := p.Violation(); err != nil {
		return err
	}
	select {
	case <-p.exited:
		return fmt.Errorf("the adapter ended (%s) without answering %s", p.ending, op)
	default:
		return fmt.Errorf("the adapter closed its stdout without answering %s", op)
	}
}

// Violation returns the first breach of the protocol, if there was one.
func (p *Process) Violation() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.violation
}

func (p *Process) violate(err error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.violation == nil {
		p.violation = err
	}
	return err
}

func (p *Process) readResponses(stdout io.Reader) {
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, protocol.MaxLine+1)
	cutShort := false
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		// Searching only what is new keeps a long line from costing its square.
		if searched := int(p.unfinished.Load()); !bytes.Contains(data[searched:], []byte("\n")) {
			p.unfinished.Store(int64(len(data)))
			if cutShort = atEOF; !atEOF {
				return 0, nil, nil
			}
		}
		p.unfinished.Store(0)
		return bufio.ScanLines(data, atEOF)
	})
	for lines.Scan() {
		line := bytes.TrimSpace(lines.Bytes())
		// Half an answer is what a crash or our own kill leaves, and is reported as that.
		if len(line) == 0 || cutShort && (p.killed.Load() || line[0] == '{' && !json.Valid(line)) {
			continue
		}
		if err := p.deliver(line); err != nil {
			_ = p.violate(err)
			return
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		_ = p.violate(fmt.Errorf("the adapter wrote a line of more than %d MiB", protocol.MaxLine>>20))
	}
}

func (p *Process) deliver(line []byte) error {
	var r struct {
		protocol.Response
		Op string `json:"op"`
	}
	shown := func() string { return clip(string(line[:min(len(line), maxQuote+1)]), maxQuote) }
	if err := json.Unmarshal(line, &r); err != nil {
		if line[0] == '{' {
			return fmt.Errorf("the adapter wrote a malformed response (%s): %s", explainJSON(err), shown())
		}
		return fmt.Errorf("the adapter wrote text that is no response to its stdout; logs belong on stderr: %q", shown())
	}
	kinds := 0
	for _, present := range []bool{r.Result != nil, r.Error != nil, r.Unsupported != nil} {
		if present {
			kinds++
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	answer, awaited := p.pending[r.ID]
	switch {
	case kinds == 0 && r.Op != "":
		return fmt.Errorf("the adapter echoed the request instead of answering it: %s", shown())
	case kinds != 1:
		return fmt.Errorf(`the adapter's response needs exactly one of "result", "error" and "unsupported": %s`, shown())
	case !awaited && r.ID > 0 && r.ID <= p.lastID:
		return fmt.Errorf("the adapter answered request %d twice: %s", r.ID, shown())
	case !awaited:
		return fmt.Errorf("the adapter's response has the id of no request: %s", shown())
	}
	delete(p.pending, r.ID)
	answer <- r.Response
	return nil
}

// explainJSON puts a decoding error in the protocol's terms rather than Go's.
func explainJSON(err error) string {
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := cmp.Or(strings.TrimPrefix(mistyped.Field, "Response."), "result")
		return fmt.Sprintf("%q cannot be a JSON %s", field, mistyped.Value)
	}
	if _, ok := errors.AsType[base64.CorruptInputError](err); ok {
		return `"output" must be base64`
	}
	return err.Error() + "; each response is one line of JSON"
}

// Limits on the adapter's text in a message.
const (
	maxQuote   = 200
	maxMessage = 16 << 10
)

func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
