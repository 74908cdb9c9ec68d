package adapter

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// FuzzResponses holds that whatever an adapter prints is a violation with a short
// message, or nothing, or the answer; and that only a response to the request counts as that.
func FuzzResponses(f *testing.F) {
	for _, seed := range []string{
		"", "\r\n\n", "hello\n", "null\n", `{"id":1,"result":{}}`, `{"id":1,"resu`, `{"id":2,"result":{}}` + "\n",
		`{"id":1,"op":"open"}` + "\n", `{"id":1,"result":{},"error":"both"}` + "\n", `{"id":1,"error":5}` + "\n",
		strings.Repeat(`{"id":1,"unsupported":"twice"}`+"\n", 2), "{" + strings.Repeat("é", 5000) + "\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, printed string) {
		answer := make(chan protocol.Response, 1)
		p := &Process{lastID: 1, pending: map[int64]chan protocol.Response{1: answer}}

		p.readResponses(strings.NewReader(printed))

		first, _, ended := strings.Cut(strings.TrimLeftFunc(printed, unicode.IsSpace), "\n")
		var stated struct{ ID int64 }
		answers := json.Unmarshal([]byte(strings.TrimSpace(first)), &stated) == nil && stated.ID == 1
		violation := p.Violation()
		switch {
		case len(answer) > 0 && !answers:
			t.Fatalf("%q was taken for the answer", first)
		case len(answer) == 0 && ended && violation == nil:
			t.Fatalf("%q is neither the answer nor a violation", first)
		case violation != nil && utf8.RuneCountInString(violation.Error()) > 10*maxQuote:
			t.Fatalf("the message has %d bytes", len(violation.Error()))
		}
	})
}
