package protocol

// The tools that open a sandbox.
const (
	ToolTerminal = "terminal"
	ToolFile     = "file"
	ToolCode     = "code" // counts as a feature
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
	// FeatureOwnImage is OpenParams.Image.
	FeatureOwnImage = "own-image"
	// FeatureCredentialFiles is OpenParams.Credentials and the key credential_files.
	FeatureCredentialFiles = "credential-files"
	// FeatureDegraded is OpenParams.Answer and the key degraded_mode.
	FeatureDegraded = "degraded"
	// FeatureHomeMounts says that the home's skills and caches are mounted.
	FeatureHomeMounts = "home-mounts"
	// FeatureInternalSecrets says that a skill cannot get the agent's own secrets.
	FeatureInternalSecrets = "internal-secrets"
	// FeatureEgress is Hermes' egress proxy, with its settings and state files.
	FeatureEgress = "egress"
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
	// ProfileHome is the home of the caller's profile, in a gateway that serves several.
	ProfileHome string `json:"profile_home,omitempty"`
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
	// Image is one that a task of its own registers, in place of the configured one.
	Image string `json:"image,omitempty"`
	// Credentials are files of the home that a skill registers before the open.
	Credentials []string `json:"credentials,omitempty"`
	// Answer asks for OpenResult.Answer, which then stands in for an error.
	Answer bool `json:"answer,omitempty"`
}

// OpenResult carries what the implementation warned of during the open.
type OpenResult struct {
	Warnings []string `json:"warnings,omitempty"`
	// Answer is all that the terminal tool tells the model.
	Answer map[string]any `json:"answer,omitempty"`
}

// CloseParams ends a session. Without Force the adapter must leave the choice
// to the implementation's default.
type CloseParams struct {
	Session
	Way   string `json:"way"`
	Force bool   `json:"force,omitempty"`
}
