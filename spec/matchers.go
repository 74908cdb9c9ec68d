package spec

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
)

// Every failure has this form, from which reports take their two fields.
const (
	expectedPrefix = "expected  "
	gotPrefix      = "\ngot       "
)

func mismatch(expected, got string) string { return expectedPrefix + expected + gotPrefix + got }

func violated(expected, got string) { Fail(mismatch(expected, got), 1) }

// ParseFailure splits the message of a failed spec.
func ParseFailure(message string) (expected, got string) {
	_, rest, _ := strings.Cut(message, expectedPrefix)
	if expected, got, ok := strings.Cut(rest, gotPrefix); ok {
		return expected, got
	}
	return "", message
}

// brief shows a value in a line or two.
func brief(value any) string {
	const limit = 300
	text := fmt.Sprint(value)
	suffix := ""
	if len(text) > limit {
		text, suffix = strings.ToValidUTF8(text[:limit], ""), fmt.Sprintf("… (%d bytes)", len(text))
	}
	if _, isText := value.(string); isText {
		text = fmt.Sprintf("%q", text)
	}
	return text + suffix
}

// matcher is a Gomega matcher that fails in the suite's form.
type matcher struct {
	match    func(actual any) (bool, error)
	describe func(actual any) (expected, got string)
}

func (m matcher) Match(actual any) (bool, error) { return m.match(actual) }

func (m matcher) FailureMessage(actual any) string { return mismatch(m.describe(actual)) }

func (m matcher) NegatedFailureMessage(actual any) string {
	expected, got := m.describe(actual)
	return mismatch("not "+expected, got)
}

// be gives any matcher the words of the contract.
func be(expected string, inner types.GomegaMatcher) types.GomegaMatcher {
	return matcher{inner.Match, func(actual any) (string, string) { return expected, brief(actual) }}
}

// equal is be for one value.
func equal(what string, value any) types.GomegaMatcher {
	return be(what+" "+brief(value), BeEquivalentTo(value))
}

// succeed matches a nil error, and shows any other in full.
func succeed(expected string) types.GomegaMatcher {
	return matcher{
		func(actual any) (bool, error) { return actual == nil, nil },
		func(actual any) (string, string) { return expected, fmt.Sprint(actual) },
	}
}

// beRefusal matches an error with a message, which has the words in any letter case.
func beRefusal(expected string, words ...string) types.GomegaMatcher {
	return matcher{
		func(actual any) (bool, error) {
			err, ok := actual.(error)
			for _, word := range words {
				ok = ok && strings.Contains(strings.ToLower(err.Error()), strings.ToLower(word))
			}
			return ok && strings.TrimSpace(err.Error()) != "", nil
		},
		func(actual any) (string, string) {
			if actual == nil {
				return expected, "no error"
			}
			return expected, "the error " + brief(fmt.Sprint(actual))
		},
	}
}

func includeJob(j job) types.GomegaMatcher {
	return be(fmt.Sprintf("%q among the processes", j.command()), ContainElement(j.command()))
}

func containerMatcher(match func(*container) bool, describe func(*container) (string, string)) types.GomegaMatcher {
	return matcher{
		func(actual any) (bool, error) { return match(actual.(*container)), nil },
		func(actual any) (string, string) { return describe(actual.(*container)) },
	}
}

func beIn(state string) types.GomegaMatcher {
	return containerMatcher(
		func(c *container) bool { return c.state() == state },
		func(c *container) (string, string) { return fmt.Sprintf("%s %s", c, state), "it is " + c.state() })
}

func beRemoved() types.GomegaMatcher { return beIn(removed) }

// changes returns the calls that have changed the container. One that the
// engine refused, or a start of what already runs, changed nothing.
func (c *container) changes() []Call {
	var changes []Call
	for _, call := range c.w.calls(c.since, Start, Stop, Kill, Restart, Pause, Unpause, Remove) {
		if call.Container == c.ID && succeeded(call) {
			changes = append(changes, call)
		}
	}
	return changes
}

func beUntouched() types.GomegaMatcher {
	past := map[Verb]string{
		Start: "started", Stop: "stopped", Kill: "killed", Restart: "restarted",
		Pause: "paused", Unpause: "resumed", Remove: "removed",
	}
	return containerMatcher(
		func(c *container) bool { return len(c.changes()) == 0 && c.State != removed && c.state() == c.State },
		func(c *container) (string, string) {
			c.w.quiet()
			var story []string
			for _, call := range c.changes() {
				c.w.harness.Blame(call)
				story = append(story, past[call.Verb])
			}
			if len(story) == 0 {
				story = []string{"it is " + c.state()}
			}
			return fmt.Sprintf("%s untouched", c), strings.Join(story, ", then ")
		})
}

// beTheContainer matches the container that a session should be using.
func beTheContainer(want *container) types.GomegaMatcher {
	return containerMatcher(
		func(c *container) bool {
			if c.ID == want.ID && want.user == nil {
				want.user = c.user
			}
			return c.ID == want.ID
		},
		func(c *container) (string, string) {
			for _, call := range c.w.calls(want.since, Create) {
				if call.Container == c.ID {
					c.w.harness.Blame(call)
				}
			}
			return fmt.Sprintf("commands to run in %s", want), fmt.Sprintf("they run in %s", c)
		})
}

// beOtherThan matches any container but one that a session must keep out of.
func beOtherThan(other *container) types.GomegaMatcher {
	return containerMatcher(
		func(c *container) bool { return c.ID != other.ID },
		func(*container) (string, string) {
			return fmt.Sprintf("a container other than %s", other), "commands run in that one"
		})
}

func haveLabel(key, value string) types.GomegaMatcher {
	return containerMatcher(
		func(c *container) bool { return c.Labels[key] == value },
		func(c *container) (string, string) {
			expected := fmt.Sprintf("the label %s=%s", key, value)
			if got, ok := c.Labels[key]; ok {
				return expected, fmt.Sprintf("%s=%s", key, got)
			}
			return expected, "no such label on " + c.String()
		})
}

// haveMount matches a container with exactly this mount at a path.
func haveMount(path string, want Mount) types.GomegaMatcher {
	return containerMatcher(
		func(c *container) bool { return c.Mounts[path] == want },
		func(c *container) (string, string) {
			return describeMount(want) + " at " + path, describeMount(c.Mounts[path])
		})
}

func describeMount(m Mount) string {
	text := strings.TrimSpace(m.Type + " " + m.Source)
	switch {
	case text == "":
		return "no mount"
	case m.ReadOnly:
		return "read-only " + text
	default:
		return text
	}
}

func bindOf(source string) Mount { return Mount{Type: "bind", Source: source} }

// hostFolder returns the folder that is bound at a path.
func (c *container) hostFolder(path string) string {
	if c.Mounts[path].Type != "bind" {
		violated("a host folder bound at "+path, describeMount(c.Mounts[path]))
	}
	return c.Mounts[path].Source
}
