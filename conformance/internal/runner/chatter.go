package runner

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

// chatter is the lines of stderr that passing checks print, which explain no failure.
type chatter struct{ lines sync.Map }

var agentPrefix = regexp.MustCompile(`^agent \d+: `)

func chatterKey(line string) string { return report.Generic(agentPrefix.ReplaceAllString(line, "")) }

// sift learns from a check that passed, and returns any check's stderr without the chatter so far.
func (ch *chatter) sift(c report.Check) string {
	if c.Stderr == "" {
		return ""
	}
	return strings.Join(slices.DeleteFunc(strings.Split(c.Stderr, "\n"), func(line string) bool {
		if c.Outcome == report.Pass {
			ch.lines.Store(chatterKey(line), true)
		}
		_, known := ch.lines.Load(chatterKey(line))
		return known
	}), "\n")
}
