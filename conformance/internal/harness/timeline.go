package harness

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/tap"
	"github.com/hermes-conformance/hermes-conformance/spec"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

const (
	suite = "suite"
	// Limits that keep a report small whatever an implementation does.
	maxEvents    = 400
	maxEventText = 300
)

// event is a step of the suite or of an agent. The tap has the engine's.
type event struct {
	at          time.Time
	actor, text string
	blamed      bool
}

func (h *Harness) note(actor, format string, args ...any) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.events = append(h.events, event{at: time.Now(), actor: actor, text: fmt.Sprintf(format, args...)})
}

// Acts counts what the check has done to its agents, the engine and the issuer.
func (h *Harness) Acts() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(slices.DeleteFunc(slices.Clone(h.events), func(e event) bool { return e.actor == "docker" }))
}

// noteFailedCommand shows a mistake that never reached the engine, such as a bad
// template. The engine's own refusals are in the journal.
func (h *Harness) noteFailedCommand(args []string, status int, stderr string) {
	if stderr != "" && !strings.Contains(stderr, "Error response from daemon") {
		h.note("docker", "%s exits %d: %s", strings.Join(args[:min(len(args), 2)], " "), status, strings.TrimSpace(stderr))
	}
}

// Timeline returns what happened, in order, up to a time or, if that is zero, to
// the end. A long one keeps its last events and those that are to blame.
func (h *Harness) Timeline(until time.Time) []report.Event {
	h.mu.Lock()
	events := slices.Clone(h.events)
	h.mu.Unlock()
	for _, e := range h.Entries() {
		if !e.Routine || e.Problem != "" {
			events = append(events, event{e.Began, "docker", describeCall(e), e.Blamed})
		}
	}
	events = slices.DeleteFunc(events, func(e event) bool { return !until.IsZero() && e.at.After(until) })
	slices.SortStableFunc(events, func(a, b event) int { return a.at.Compare(b.at) })

	var timeline []report.Event
	for i, e := range events {
		if e.blamed || i >= len(events)-maxEvents {
			timeline = append(timeline, report.Event{
				Seconds: e.at.Sub(h.began).Round(time.Millisecond).Seconds(),
				Actor:   e.actor, Text: oneLine(h.Redact(e.text)), Blamed: e.blamed,
			})
		}
	}
	return timeline
}

func oneLine(text string) string {
	line, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if len(line) > maxEventText || rest != "" {
		return strings.ToValidUTF8(line[:min(len(line), maxEventText)], "") + "…"
	}
	return line
}

func short(id string) string { return id[:min(len(id), 12)] }

func describeCall(e tap.Entry) string {
	detail := e.Detail
	if e.Verb == spec.Create {
		detail = describeLabels(e.Labels)
	}
	words := slices.DeleteFunc([]string{string(e.Verb), short(e.Container), detail}, func(w string) bool { return w == "" })
	text := strings.Join(words, " ")
	if e.Problem != "" {
		text += fmt.Sprintf(": %d %s", e.Status, e.Problem)
	}
	return text
}

// describeLabels shows the three labels that the contracts name.
func describeLabels(labels map[string]string) string {
	var shown []string
	for _, name := range []string{"hermes-agent", "hermes-task-id", "hermes-profile"} {
		if value, ok := labels[name]; ok {
			shown = append(shown, name+"="+value)
		}
	}
	return cmp.Or(strings.Join(shown, " "), "with no Hermes label")
}

// describeSettings shows the variables that set this agent apart.
func (h *Harness) describeSettings(env map[string]string) string {
	text := ""
	for _, name := range slices.Sorted(maps.Keys(env)) {
		usual := name == "HOME" || name == "HERMES_HOME" || name == "TERMINAL_ENV" || env[name] == h.config.Image
		if !usual {
			text += " " + name + "=" + env[name]
		}
	}
	return text
}

func describeRequest(op protocol.Op, params any) string {
	text := string(op)
	switch p := params.(type) {
	case protocol.StartParams:
		text += " as " + p.EntryPoint
	case protocol.OpenParams:
		text += describeSession(p.Session)
		if p.Tool != protocol.ToolTerminal {
			text += " with the " + p.Tool + " tool"
		}
	case protocol.ExecParams:
		text += describeSession(p.Session) + ": " + p.Command[:min(len(p.Command), 2*maxEventText)]
	case protocol.CloseParams:
		text += describeSession(p.Session)
		if p.Force {
			text += ", forced"
		} else if p.Way != protocol.WayClose {
			text += ", way " + p.Way
		}
	case protocol.ConfigGetParams:
		text += " " + p.Key
	case protocol.ConfigSetParams:
		text += " " + p.Key + " " + p.Value
	case protocol.ConfigCommandParams:
		text += " " + p.Verb + " " + p.Key + " " + p.Value
	case protocol.ServeParams:
		text += " for the host " + p.Host
	}
	return text
}

func describeSession(s protocol.Session) string {
	switch {
	case s.Task == nil:
		return " null"
	case s.Plain:
		return fmt.Sprintf(" %q, a plain session", *s.Task)
	case s.Subagent:
		return fmt.Sprintf(" %q, a subagent", *s.Task)
	default:
		return fmt.Sprintf(" %q", *s.Task)
	}
}
