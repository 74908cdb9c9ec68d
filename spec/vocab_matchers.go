package spec

import (
	"fmt"
	"path/filepath"
	"strings"

	. "github.com/onsi/gomega"
)

const megabyte = 1 << 20

// violated fails the check where there is no value to match.
func violated(expected, got string) { Default.(*trial).raise(Failure{Expected: expected, Got: got}) }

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

func (m matcher) FailureMessage(actual any) string { return m.mismatch("", actual) }

func (m matcher) NegatedFailureMessage(actual any) string { return m.mismatch("not ", actual) }

// mismatch hands the failure to the trial as a value, since Gomega passes on text alone.
func (m matcher) mismatch(prefix string, actual any) string {
	expected, got := m.describe(actual)
	failure := Failure{Expected: prefix + expected, Got: got}
	if t, ok := Default.(*trial); ok {
		t.described = &failure
	}
	return failure.String()
}

// Be gives any matcher the words of the contract, for a report's "expected".
func Be(expected string, inner OmegaMatcher) OmegaMatcher {
	return matcher{inner.Match, func(actual any) (string, string) { return expected, brief(actual) }}
}

// equal is Be for one value.
func equal(what string, value any) OmegaMatcher {
	return Be(what+" "+brief(value), BeEquivalentTo(value))
}

func beMegabytes(what string, mb int) OmegaMatcher {
	return WithTransform(func(bytes int64) float64 { return float64(bytes) / megabyte }, equal(what+", in MB, of", float64(mb)))
}

// succeed matches a nil error, and shows any other in full.
func succeed(expected string) OmegaMatcher {
	return matcher{
		func(actual any) (bool, error) { return actual == nil, nil },
		func(actual any) (string, string) { return expected, fmt.Sprint(actual) },
	}
}

// beRefusal matches an error with a message, which has the words in any letter case.
func beRefusal(expected string, words ...string) OmegaMatcher {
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

func containerMatcher(match func(*Sandbox) bool, describe func(*Sandbox) (string, string)) OmegaMatcher {
	return matcher{
		func(actual any) (bool, error) { return match(actual.(*Sandbox)), nil },
		func(actual any) (string, string) { return describe(actual.(*Sandbox)) },
	}
}

func beIn(state string) OmegaMatcher {
	return containerMatcher(
		func(c *Sandbox) bool { return c.state() == state },
		func(c *Sandbox) (string, string) { return fmt.Sprintf("%s %s", c, state), "it is " + c.state() })
}

// BeRemoved matches a [Sandbox] that the engine no longer has.
func BeRemoved() OmegaMatcher { return beIn(removed) }

// changes returns the calls that have changed the container. One that the
// engine refused, or a start of what already runs, changed nothing.
func (c *Sandbox) changes() []Call {
	var changes []Call
	for _, call := range c.w.callsSince(c.since, Start, Stop, Kill, Restart, Pause, Unpause, Remove) {
		if call.Container == c.ID && succeeded(call) {
			changes = append(changes, call)
		}
	}
	return changes
}

// BeUntouched matches a [Sandbox] that the implementation has not started,
// stopped, paused or removed since the check got it.
func BeUntouched() OmegaMatcher {
	past := map[Verb]string{
		Start: "started", Stop: "stopped", Kill: "killed", Restart: "restarted",
		Pause: "paused", Unpause: "resumed", Remove: "removed",
	}
	return containerMatcher(
		func(c *Sandbox) bool { return len(c.changes()) == 0 && c.State != removed && c.state() == c.State },
		func(c *Sandbox) (string, string) {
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

// BeTheContainer matches the [Sandbox] that a session should be using.
func BeTheContainer(want *Sandbox) OmegaMatcher {
	return containerMatcher(
		func(c *Sandbox) bool {
			if c.ID == want.ID && want.user == nil {
				want.user = c.user
			}
			return c.ID == want.ID
		},
		func(c *Sandbox) (string, string) {
			for _, call := range c.w.callsSince(want.since, Create) {
				if call.Container == c.ID {
					c.w.harness.Blame(call)
				}
			}
			return fmt.Sprintf("commands to run in %s", want), fmt.Sprintf("they run in %s", c)
		})
}

// BeOtherThan matches any container but one that a session must keep out of.
func BeOtherThan(other *Sandbox) OmegaMatcher {
	return containerMatcher(
		func(c *Sandbox) bool { return c.ID != other.ID },
		func(*Sandbox) (string, string) {
			return fmt.Sprintf("a container other than %s", other), "commands run in that one"
		})
}

// HaveLabel matches a [Sandbox] with this label.
func HaveLabel(key, value string) OmegaMatcher {
	return containerMatcher(
		func(c *Sandbox) bool { return c.Labels[key] == value },
		func(c *Sandbox) (string, string) {
			expected := fmt.Sprintf("the label %s=%s", key, value)
			if got, ok := c.Labels[key]; ok {
				return expected, fmt.Sprintf("%s=%s", key, got)
			}
			return expected, "no such label on " + c.String()
		})
}

// HaveMount matches a container with exactly this mount at a path.
func HaveMount(path string, want Mount) OmegaMatcher {
	return containerMatcher(
		func(c *Sandbox) bool { return c.Mounts[path] == want },
		func(c *Sandbox) (string, string) {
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

// beInside matches a path below a folder.
func beInside(root string) OmegaMatcher {
	return Be("a folder inside "+root, WithTransform(filepath.Clean, HavePrefix(root+string(filepath.Separator))))
}

// expectSeparateFolders expects no host folder to serve twice, or to lie in another.
func expectSeparateFolders(sandboxes ...*Sandbox) {
	var seen []string
	for _, c := range sandboxes {
		for _, path := range []string{"/workspace", "/root"} {
			folder := c.hostFolder(path) + "/"
			for _, other := range seen {
				if strings.HasPrefix(folder, other) || strings.HasPrefix(other, folder) {
					violated("a folder of its own at "+path+" of "+c.String(), folder+", which overlaps "+other)
				}
			}
			seen = append(seen, folder)
		}
	}
}

// expectOnlyOwnBinds expects nothing of the host but folders of the agent's home.
func expectOnlyOwnBinds(c *Sandbox) {
	for _, m := range c.Mounts {
		if m.Type == "bind" {
			Expect(m.Source).To(beInside(c.w.home))
		}
	}
}

func expectStorage(c *Sandbox, bound bool) {
	kind := map[bool]string{true: "bind", false: "tmpfs"}[bound]
	for _, path := range []string{"/workspace", "/root"} {
		Expect(c.Mounts[path].Type).To(equal("at "+path+" a mount of the type", kind))
	}
}

// beKept matches a container that is untouched, or with false one that is removed.
func beKept(kept bool) OmegaMatcher {
	if kept {
		return BeUntouched()
	}
	return BeRemoved()
}
