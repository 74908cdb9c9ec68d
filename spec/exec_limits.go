package spec

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

const (
	// outputLimit is the default of tool_output.max_bytes.
	outputLimit = 50_000
	// outputSlack leaves room for a notice, and for what a wrapper prints after the command.
	outputSlack = 500
)

// limitContracts are about the bounds that the terminal tool sets for a model's sake.
func limitContracts(s *Suite) {
	limits := Needs{Shell: true, Feature: protocol.FeatureToolLimits}

	const longest = 600
	bad := s.Contract("exec.bad-timeout", Core, test("test_zero_timeout_rejected"),
		"A timeout of 0 or less, or of more than 600 s, is an error, and nothing runs.").Needing(limits)
	for _, c := range []struct {
		name, from string
		seconds    int
	}{{"zero", "0.20.0", 0}, {"negative", "0.20.0", -1}, {"too-long", firstEdition, longest + 1}} {
		bad.From(c.from).Case(c.name, func(w *World) {
			session := w.Agent().Open(task)

			session.expectRefused(protocol.ExecParams{ToolTimeout: &c.seconds})

			w.Control("exec.result", func() {
				Expect(session.output(protocol.ExecParams{Command: "echo ran", ToolTimeout: new(longest)})).To(equal("the output", "ran"))
			})
		})
	}

	shortened := s.Contract("exec.shortened", Core, manual("Tool Output Truncation Limits"),
		"Past tool_output.max_bytes, by default 50,000 characters, the tool returns the start and the end of the output, 40% and 60% of that many, around a notice.").
		Needing(limits)
	shortened.Case("default", func(w *World) { expectShortened(w.Agent().Open(task), outputLimit) })
	shortened.Case("configured", func(w *World) {
		const limit = 20_000
		w.writeConfig(map[string]any{"tool_output": map[string]any{"max_bytes": limit}})

		expectShortened(w.Agent().Open(task), limit)
	})
	shortened.Case("within", func(w *World) {
		session := w.Agent().Open(task)

		text, result := session.counts(outputLimit - outputSlack)

		Expect(strings.TrimSpace(string(result.Output))).To(Be(fmt.Sprintf("all %d characters", len(text)), Equal(text)))
		w.Control("exec.shortened", func() { expectShortened(session, outputLimit) })
	})

	spillContracts(s, limits)
}

func expectShortened(session *Session, limit int) {
	text, result := session.counts(limit + 2*outputSlack)

	output := strings.TrimSpace(string(result.Output))
	head, tail := limit*40/100-outputSlack, limit*60/100-outputSlack
	Expect(len(output)).To(Be(fmt.Sprintf("about %d characters", limit), BeNumerically("~", limit, outputSlack)))
	Expect(output).To(Be(fmt.Sprintf("output that begins with the first %d characters", head), HavePrefix(text[:head])))
	Expect(output).To(Be(fmt.Sprintf("output that ends with the last %d characters", tail), HaveSuffix(text[len(text)-tail:])))
	Expect(output).To(Be("the notice OUTPUT TRUNCATED", ContainSubstring("OUTPUT TRUNCATED")))
}

func spillContracts(s *Suite, limits Needs) {
	const long = 4 * outputLimit
	hasFile := Be("the path of a file with the whole output", BeARegularFile())

	spill := s.Contract("exec.spill", Core, test("test_truncated_output_has_metadata_and_spill"),
		"A shortened output, and no other, comes with its length and with a file in the home's cache/terminal-output. That has all of it, with API keys masked, and the mode 0600.").
		From("0.20.0").Needing(limits)
	spill.Case("total", func(w *World) {
		text, result := w.Agent().Open(task).counts(long)

		Expect(result.TotalChars).To(Be(fmt.Sprintf("a length of about %d", len(text)), BeNumerically("~", len(text), outputSlack)))
	})
	spill.Case("file", func(w *World) {
		text, result := w.Agent().Open(task).counts(long)

		Expect(result.FullOutputPath).To(hasFile)
		Expect(result.FullOutputPath).To(beInside(filepath.Join(w.home, "cache", "terminal-output")))
		Expect(read(result.FullOutputPath)).To(Be(fmt.Sprintf("a file with all %d characters", len(text)), HavePrefix(text)))
	})
	spill.Case("short", func(w *World) {
		session := w.Agent().Open(task)

		_, result := session.counts(outputLimit / 2)

		Expect(result.TotalChars).To(Be("no length", BeZero()))
		Expect(result.FullOutputPath).To(Be("no file", BeEmpty()))
		_, result = session.counts(long)
		w.Control("exec.spill", func() { Expect(result.FullOutputPath).To(hasFile) })
	})
	spill.Case("masked", func(w *World) {
		key := "sk-" + randomWord() + randomWord() + randomWord()

		result := w.Agent().Open(task).exec(protocol.ExecParams{Command: "seq 20000; echo before " + key + " after; seq 20000"})

		w.Given("exec.spill", func() {
			Expect(result.FullOutputPath).To(hasFile)
			Expect(read(result.FullOutputPath)).To(Be("a file with the middle of the output", ContainSubstring("\nbefore ")))
		})
		Expect(read(result.FullOutputPath)).NotTo(Be("a file with the key in full", ContainSubstring(key)))
	})
	spill.From("0.20.1").Case("private", func(w *World) {
		_, result := w.Agent().Open(task).counts(long)

		w.Given("exec.spill", func() { Expect(result.FullOutputPath).To(hasFile) })
		info, err := os.Stat(result.FullOutputPath)
		must(err)
		Expect(info.Mode().Perm()).To(equal("the mode", fs.FileMode(0o600)))
	})
}

// counts has the tool print about size characters, and returns them, trimmed, with its result.
func (s *Session) counts(size int) (string, protocol.ExecResult) {
	text, last := counting(size)
	return strings.TrimSpace(text), s.exec(protocol.ExecParams{Command: fmt.Sprintf("seq %d", last)})
}
