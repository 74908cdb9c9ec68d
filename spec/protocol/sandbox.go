package protocol

// The tools that open a sandbox.
const (
	ToolTerminal = "terminal"
	ToolFile     = "file"
)

// The ways to end a session.
const (
	WayClose = "close" // the sandbox's own close
	WayAgent = "agent" // closing the agent object that holds it
	WayTurn  = "turn"  // the end of a conversation turn
)

// The optional features of sandboxes.
const (
	// FeatureSessions is Session.Plain, Session.Parent and OpenParams.Cwd.
	FeatureSessions = "sessions"
)

// Session says on whose behalf an open, exec or close is made.
type Session struct {
	// Task is the raw task id. It may be null or empty.
	Task *string `json:"task"`
	// Subagent is false for a task of its own, and true for a caller that
	// shares its parent's sandbox.
	Subagent bool `json:"subagent"`
	// Plain marks an ordinary chat, whose id is Task. Unlike a task of its own it
	// does not ask for a sandbox to itself: the implementation chooses.
	Plain bool `json:"plain,omitempty"`
	// Parent is the plain session that started a subagent. Without it the parent
	// is the task "default".
	Parent string `json:"parent,omitempty"`
}

// OpenParams asks for a session's sandbox, as the first use of a tool does.
type OpenParams struct {
	Session
	Tool string `json:"tool"`
	// Forward names variables that the agent registers before the open, as it
	// does for a skill.
	Forward []string `json:"forward,omitempty"`
	// Cwd is the host folder that the user has attached to a plain session.
	Cwd string `json:"cwd,omitempty"`
}

// OpenResult carries what the implementation warned of during the open.
type OpenResult struct {
	Warnings []string `json:"warnings,omitempty"`
}

// CloseParams ends a session. Without Force the adapter must leave the choice
// to the implementation's default.
type CloseParams struct {
	Session
	Way   string `json:"way"`
	Force bool   `json:"force,omitempty"`
}
