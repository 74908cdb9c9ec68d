package protocol_test

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// FuzzServe holds that any input ends in an error, or in one well-formed
// response for each of its lines.
func FuzzServe(f *testing.F) {
	for _, seed := range []string{
		"", "\n \n", "{", "null", "[]", `{"id":"1"}`, `{"id":1,"op":"handshake"}` + "\r\n" + `{"id":2,"op":"nothing"}`,
		`{"id":1,"op":"exec","params":{"task":null,"command":"a\nb","stdin":"AP8="}}`, `{"id":1,"op":"exec","params":{"stdin":"!"}}`,
	} {
		f.Add(seed)
	}
	echo := protocol.Adapter{Exec: func(_ context.Context, p protocol.ExecParams) (protocol.ExecResult, error) {
		return protocol.ExecResult{Output: append(p.Stdin, p.Command...)}, nil
	}}
	f.Fuzz(func(t *testing.T, input string) {
		var out bytes.Buffer
		err := protocol.Serve(t.Context(), strings.NewReader(input), &out, echo)

		owed := 0
		for line := range strings.Lines(input) {
			if strings.TrimSpace(line) != "" {
				owed++
			}
		}
		for line := range strings.Lines(out.String()) {
			var fields map[string]json.RawMessage
			if json.Unmarshal([]byte(line), &fields) != nil || len(fields) != 2 || fields["id"] == nil {
				t.Fatalf("the response %q is not an id and one answer", line)
			}
			owed--
		}
		if owed < 0 || (owed == 0) != (err == nil) {
			t.Fatalf("%d answers are owed, and the error is %v", owed, err)
		}
	})
}
