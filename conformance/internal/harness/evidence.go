package harness

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/adapter"
)

// logLines is how much of an adapter's stderr a report shows.
const logLines = 15

func (h *Harness) noteError(err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if _, fatal := errors.AsType[adapter.Fatal](err); fatal || h.sealed == nil {
		h.adapterErrors = append(h.adapterErrors, err)
	}
}

// Seal says that the check has failed. From here on, in the search for a cause,
// neither a failed launch counts nor a call that the fakes or the adapter lack.
func (h *Harness) Seal() {
	unmodelled := h.Unmodelled()
	h.mu.Lock()
	defer h.mu.Unlock()
	h.sealed = &unmodelled
}

// AdapterErrors returns what went wrong outside the contract: violations of the
// protocol, failed launches, and fatal or unsupported answers.
func (h *Harness) AdapterErrors() []error {
	var all []error
	for _, a := range h.launched() {
		if err := a.Violation(); err != nil {
			all = append(all, err)
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return append(all, h.adapterErrors...)
}

// Unmodelled names the calls and flags that the fakes could not answer.
func (h *Harness) Unmodelled() []string {
	h.mu.Lock()
	sealed := h.sealed
	h.mu.Unlock()
	if sealed != nil {
		return *sealed
	}
	all := append(h.Tap.Unmodelled(), h.commands.Unmodelled()...)
	// One call has one name, whichever container it was made on.
	object := regexp.MustCompile(`/(containers|exec|networks|volumes)/(?:[^/\s]+(/)|[0-9a-f]{12,}\b)`)
	for i, call := range all {
		all[i] = object.ReplaceAllString(h.Redact(call), "/$1/ID$2")
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// Conceal keeps a value out of every report.
func (h *Harness) Conceal(secret string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.secrets = append(slices.Clip(h.secrets), secret)
}

// Redact replaces the concealed values in a text, also in their quoted forms.
func (h *Harness) Redact(text string) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, secret := range h.secrets {
		if secret == "" {
			continue
		}
		asJSON, _ := json.Marshal(secret)
		for _, quoted := range []string{`"` + secret + `"`, fmt.Sprintf("%q", secret), string(asJSON)} {
			text = strings.ReplaceAll(text, quoted[1:len(quoted)-1], "[secret]")
		}
	}
	return text
}

// Log returns the end of each adapter's stderr.
func (h *Harness) Log() string {
	var shown []string
	agents := h.launched()
	for _, a := range agents {
		lines := slices.Collect(strings.Lines(strings.TrimSpace(h.Redact(a.Log()))))
		for _, line := range lines[max(0, len(lines)-logLines):] {
			if len(agents) > 1 {
				line = a.name + ": " + line
			}
			shown = append(shown, oneLine(line))
		}
	}
	return strings.Join(shown, "\n")
}

// Keep follows Stop. It moves the check's folder to dir, and adds the journal
// and the logs.
func (h *Harness) Keep(dir string) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return err
	}
	if err := os.Rename(h.Dir, dir); err != nil {
		return err
	}
	var err error
	save := func(name, text string) {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(h.Redact(text)), 0o600))
	}
	save("journal.jsonl", jsonLines(h.Entries()))
	save("cli.jsonl", jsonLines(h.Invocations()))
	for _, a := range h.launched() {
		save(strings.ReplaceAll(a.name, " ", "-")+".log", a.Log())
	}
	return err
}

func jsonLines[T any](values []T) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	for _, value := range values {
		_ = encoder.Encode(value)
	}
	return text.String()
}
