package spec

import (
	"strings"

	. "github.com/onsi/gomega"
)

const lifecycle = "Container lifecycle"

// The label checks use tmpfs: an implementation that builds host paths from the
// raw id would otherwise be led out of the check's folder by an id like "///".
func labelContracts(s *Suite) {
	s.Contract("label.marker", Core, manual(lifecycle),
		"Every sandbox container has the label hermes-agent=1, and may have others.").
		sharing(tmpfsSandbox).Check(func(w *World) {
		Expect(w.Agent(tmpfs()).Sandbox(task)).To(HaveLabel(markerLabel, "1"))
	})

	identity := s.Contract("label.identity", Core, manual(lifecycle),
		"A container's labels name its task and its profile: NAME for the home <root>/profiles/NAME, default for a root home. A NAME outside [a-z0-9][a-z0-9_-]{0,63} may give any label that is safe.")
	identity.sharing(tmpfsSandbox).Case("profile", func(w *World) {
		Expect(w.Agent(tmpfs()).Sandbox(task)).To(And(HaveLabel(taskLabel, task), HaveLabel(profileLabel, w.profile)))
	})
	identity.Case("root-home", func(w *World) {
		// A live agent has this profile too, so the task is random and nothing is swept.
		unique := "hc-" + randomWord()

		sandbox := w.Agent(tmpfs(), atHome(w.Folder("root-home")), noReaper()).Sandbox(unique)

		Expect(sandbox).To(And(HaveLabel(taskLabel, unique), HaveLabel(profileLabel, "default")))
	})
	identity.Case("odd-profile", func(w *World) {
		home := w.Folder("hermes", "profiles", w.profile+" Wörk="+strings.Repeat("x", 60))

		sandbox := w.Agent(tmpfs(), atHome(home), noReaper()).stillGets("hc-" + randomWord())

		Expect(sandbox.Labels[profileLabel]).To(Be("a profile label of 1 to 63 safe characters", MatchRegexp(`^[A-Za-z0-9_.-]{1,63}$`)))
	})

	sanitize := s.Contract("label.sanitize", Core, test("test_label_sanitizer_rejects_invalid_characters"),
		"In the task label, each code point outside A-Za-z0-9_.- becomes one underscore.")
	for _, id := range unsafeIDs() {
		sanitize.Case(id.name, id.expectLabel)
	}

	truncate := s.Contract("label.truncate", Core, test("test_label_sanitizer_rejects_invalid_characters"),
		"A label value is cut to 63 characters.")
	for _, id := range longIDs() {
		truncate.Case(id.name, id.expectLabel)
	}

	empty := s.Contract("label.empty", Core, test("test_label_sanitizer_rejects_invalid_characters"),
		"A task of its own with an empty or null id is labelled unknown.")
	empty.Case("empty", taskID{raw: "", label: "unknown"}.expectLabel)
	empty.Case("null", func(w *World) {
		w.presumesTaskLabel()
		session := w.Agent(tmpfs()).task("")
		session.who.Task = nil

		w.promised(func() { Expect(session.open().Sandbox()).To(HaveLabel(taskLabel, "unknown")) })
	})
}

// taskID is a raw id, and the label that it gives.
type taskID struct{ name, raw, label string }

func (id taskID) expectLabel(w *World) {
	w.presumesTaskLabel()
	Expect(w.Agent(tmpfs()).stillGets(id.raw)).To(HaveLabel(taskLabel, id.label))
}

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
