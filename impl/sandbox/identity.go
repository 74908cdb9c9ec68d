package sandbox

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/hermes-conformance/hermes-conformance/impl/config"
)

// Hermes Agent knows the first three labels. The others tell apart what those
// three cannot, and a container that lacks them is adopted.
const (
	labelMarker     = "hermes-agent"
	labelTask       = "hermes-task-id"
	labelProfile    = "hermes-profile"
	labelTaskDigest = "hermes-task-digest"
	labelHomeDigest = "hermes-home-digest"
	labelSettings   = "hermes-settings-digest"
	labelOptOut     = "hermes-private" // Stored containers bear this name.

	maxLabel    = 63
	maxFileName = 255
)

// DefaultTask is the task of an agent that names none, and of its subagents.
const DefaultTask = "default"

// Task says whose sandbox is meant.
type Task struct {
	// ID may be any text. Different ids get different sandboxes.
	ID string
	// Subagent shares the parent's sandbox, whatever the ID: that of Session, or
	// else that of DefaultTask.
	Subagent bool
	// Session names a chat, in place of an ID. Sessions share the sandbox of
	// DefaultTask. From edition 0.20.1, with container_persistent off, each has a
	// fresh container instead, which ends when the session is closed.
	Session string
	// Folder is the host folder attached to the session. It is the only one that
	// docker_mount_cwd_to_workspace mounts in a session's own container.
	Folder string
	// Image replaces docker_image for a task with an ID alone.
	Image string
}

// Label returns the task's name as a [Container] of its own has it.
func (t Task) Label() string { return sanitize(t.name()) }

func (t Task) name() string {
	if t.Subagent {
		return cmp.Or(t.Session, DefaultTask)
	}
	return cmp.Or(t.Session, t.ID)
}

// owner returns whose sandbox the task uses: a Task with an ID or a Session alone.
func (m *Manager) owner(cfg config.Config, t Task) Task {
	session := Task{Session: t.Session}
	switch {
	case t.Session == "" || t.Session == DefaultTask:
		return Task{ID: t.name()}
	case m.edition.IsolatedSessions && !cfg.ContainerPersistent, m.held(session) != nil:
		return session
	}
	return Task{ID: DefaultTask}
}

// identity says which containers are a task's own.
type identity struct {
	task, profile, home string
	// optOut containers end with their process, and no other may use them.
	optOut bool
}

func identify(cfg config.Config, owner Task) identity {
	return identity{task: owner.name(), profile: cfg.Profile, home: cfg.Home, optOut: !cfg.PersistAcrossProcesses || owner.Session != ""}
}

// labels returns the labels of a new container, as name=value.
func (i identity) labels() []string {
	labels := []string{
		labelMarker + "=1",
		labelTask + "=" + sanitize(i.task),
		labelProfile + "=" + sanitize(i.profile),
		labelTaskDigest + "=" + digest(i.task),
		labelHomeDigest + "=" + digest(i.home),
	}
	if i.optOut {
		labels = append(labels, labelOptOut+"=1")
	}
	return labels
}

// The filters of a listing.
const markerFilter = "label=" + labelMarker + "=1"

func profileFilter(profile string) string { return "label=" + labelProfile + "=" + sanitize(profile) }
func taskFilter(task string) string       { return "label=" + labelTask + "=" + sanitize(task) }

// adopts judges a container that has passed all three filters.
func (i identity) adopts(labels map[string]string) bool {
	return labels[labelOptOut] == "" && sameHome(labels, i.home) && absentOr(labels[labelTaskDigest], digest(i.task))
}

func sameHome(labels map[string]string, home string) bool {
	return absentOr(labels[labelHomeDigest], digest(home))
}

func absentOr(value, want string) bool { return value == "" || value == want }

// folder names the task's folder: Hermes' own name if that is safe, and else
// one with a character that no safe id has.
func (i identity) folder() string {
	if i.task == replaceUnsafe(i.task) && strings.Trim(i.task, ".") != "" && len(i.task) <= maxFileName {
		return i.task
	}
	return sanitize(i.task) + "+" + digest(i.task)
}

// sanitize makes a label's value.
func sanitize(value string) string {
	if value == "" {
		return "unknown"
	}
	value = replaceUnsafe(value)
	return value[:min(len(value), maxLabel)]
}

func replaceUnsafe(value string) string {
	return strings.Map(func(r rune) rune {
		if isWord(r) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, value)
}

func isWord(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_'
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:16])
}
