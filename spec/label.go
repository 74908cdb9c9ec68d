package spec

import (
	"strings"

	. "github.com/onsi/gomega"
)

const lifecycle = "Container lifecycle"

// The label checks use tmpfs: an implementation that builds host paths from the
// raw id would otherwise be led out of the check's folder by an id like "///".
func labelContracts(c *catalogue) {
	c.contract("label.marker", Core, manual(lifecycle),
		"Every sandbox container has the label hermes-agent=1, and may have others.").
		check(func(w *world) {
			Expect(w.agent(tmpfs()).sandbox(task)).To(haveLabel(markerLabel, "1"))
		})

	identity := c.contract("label.identity", Core, manual(lifecycle),
		"A container's labels name its task and its profile: NAME for the home <root>/profiles/NAME, default for a root home. A NAME outside [a-z0-9][a-z0-9_-]{0,63} may give any label that is safe.")
	identity.when("profile", func(w *world) {
		Expect(w.agent(tmpfs()).sandbox(task)).To(haveIdentity(task, w.profile))
	})
	identity.when("root-home", func(w *world) {
		// A live agent has this profile too, so the task is random and nothing is swept.
		unique := "hc-" + randomWord()
		a := w.agent(tmpfs(), atHome(w.folder("root-home")), settings{keyReaper: false})
		Expect(a.sandbox(unique)).To(haveIdentity(unique, "default"))
	})
	identity.when("odd-profile", func(w *world) {
		home := w.folder("hermes", "profiles", w.profile+" Wörk="+strings.Repeat("x", 60))
		sandbox := w.agent(tmpfs(), atHome(home), settings{keyReaper: false}).sandbox("hc-" + randomWord())
		Expect(sandbox.Labels[profileLabel]).To(
			be("a profile label of 1 to 63 safe characters", MatchRegexp(`^[A-Za-z0-9_.-]{1,63}$`)))
	})

	sanitize := c.contract("label.sanitize", Core, test("test_label_sanitizer_rejects_invalid_characters"),
		"In the task label, each code point outside A-Za-z0-9_.- becomes one underscore.")
	for _, id := range unsafeIDs() {
		sanitize.when(id.name, labelled(id.raw, id.label))
	}

	truncate := c.contract("label.truncate", Core, test("test_label_sanitizer_rejects_invalid_characters"),
		"A label value is cut to 63 characters.")
	for _, id := range longIDs() {
		truncate.when(id.name, labelled(id.raw, id.label))
	}

	empty := c.contract("label.empty", Core, test("test_label_sanitizer_rejects_invalid_characters"),
		"A task of its own with an empty or null id is labelled unknown.")
	empty.when("empty", labelled("", "unknown"))
	empty.when("null", func(w *world) {
		s := w.agent(tmpfs()).session("")
		s.Task = nil
		Expect(s.open().container()).To(haveLabel(taskLabel, "unknown"))
	})
}

func haveIdentity(task, profile string) OmegaMatcher {
	return And(haveLabel(taskLabel, task), haveLabel(profileLabel, profile))
}

func labelled(id, label string) func(*world) {
	return func(w *world) { Expect(w.agent(tmpfs()).sandbox(id)).To(haveLabel(taskLabel, label)) }
}

// taskID is a raw id, and the label that it gives.
type taskID struct{ name, raw, label string }

func unsafeIDs() []taskID {
	return []taskID{
		{"plain", "plain-name_1.0", "plain-name_1.0"},
		{"punctuation", "task/with:weird*chars", "task_with_weird_chars"},
		{"emoji", "emoji-😀-here", "emoji-_-here"},
		{"letters", "Größe", "Gr__e"},
		{"slashes", "///", "___"},
	}
}

func longIDs() []taskID {
	return []taskID{
		{"fits", strings.Repeat("a", 63), strings.Repeat("a", 63)},
		{"one-over", strings.Repeat("a", 63) + "z", strings.Repeat("a", 63)},
		{"multibyte", strings.Repeat("é", 70), strings.Repeat("_", 63)},
	}
}
