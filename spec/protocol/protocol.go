// Package protocol holds the messages that the suite exchanges with an
// adapter, and a helper that serves them from Go.
//
// An adapter reads one JSON request per line on stdin and writes one JSON
// response per line on stdout. Requests may overlap, and both sides ignore
// fields that they do not know, so a version can gain optional fields.
package protocol

import "encoding/json"

// Version is the protocol version that this package speaks.
const Version = 1

// MaxLine is the longest line, in bytes, that either side has to accept.
const MaxLine = 64 << 20

// Op names an operation.
type Op string

// The operations. Those without a type of their own take or return {}.
const (
	OpHandshake Op = "handshake"
	OpStart     Op = "start"
	OpTurn      Op = "turn"
	OpOpen      Op = "open"
	OpExec      Op = "exec"
	OpClose     Op = "close"
	OpSettle    Op = "settle"
	OpIdleSweep Op = "idle_sweep"
	OpConfigGet Op = "config_get"
	OpConfigSet Op = "config_set"
	OpServe     Op = "serve"
	OpSettings  Op = "settings"
	OpRoutes    Op = "routes"
)

// Request is one line from the suite.
type Request struct {
	ID     int64           `json:"id"`
	Op     Op              `json:"op"`
	Params json.RawMessage `json:"params"`
}

// Response is one line from the adapter. It has exactly one of Result, Error
// and Unsupported.
type Response struct {
	ID     int64           `json:"id"`
	Result json.RawMessage `json:"result,omitempty"`
	// Error is the implementation's own message for an operation that failed.
	Error *string `json:"error,omitempty"`
	// Unsupported names what the implementation lacks.
	Unsupported *string `json:"unsupported,omitempty"`
	// Fatal, beside Error, says that the adapter is not set up to work, as with
	// a missing package. The run stops with that one message.
	Fatal bool `json:"fatal,omitempty"`
}

// The entry points of an agent.
const (
	EntryCLI     = "cli"
	EntryGateway = "gateway"
)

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

// The routes from an implementation to the engine.
const (
	TransportCLI = "cli"
	TransportAPI = "api"
)

// The optional features. An adapter gets the fields of a feature only if its
// handshake declares it.
const (
	// FeatureRaw is ExecParams.Raw.
	FeatureRaw = "raw"
	// FeatureSessions is Session.Plain, Session.Parent and OpenParams.Cwd.
	FeatureSessions = "sessions"
	// FeatureInsecureFlag is ServeParams.Insecure.
	FeatureInsecureFlag = "insecure-flag"
	// FeatureSettings is OpSettings.
	FeatureSettings = "settings"
	// FeatureRoutes is OpRoutes.
	FeatureRoutes = "routes"
)

// HandshakeParams opens every conversation.
type HandshakeParams struct {
	Protocol int `json:"protocol"`
	// Edition is the value of --edition, if it was given: a Hermes release such
	// as "0.18.1", a series such as "0.18", which means its newest, or "latest".
	Edition string `json:"edition,omitempty"`
}

// Handshake describes an implementation. The first three fields are required.
type Handshake struct {
	Protocol int    `json:"protocol"`
	Name     string `json:"name"`
	Version  string `json:"version"`
	// Areas are the first words of the contract ids to be judged. The default
	// is the lifecycle: label, reuse, cleanup, reaper, identity, race and leak.
	Areas []string `json:"areas,omitempty"`
	// EntryPoints defaults to EntryCLI alone.
	EntryPoints []string `json:"entry_points,omitempty"`
	// Tools defaults to ToolTerminal alone.
	Tools []string `json:"tools,omitempty"`
	// CloseWays defaults to WayClose alone.
	CloseWays []string `json:"close_ways,omitempty"`
	// Transport defaults to TransportCLI.
	Transport string `json:"transport,omitempty"`
	// NeedsShell says that an open depends on the output of a command, which
	// only a real daemon can give.
	NeedsShell bool `json:"needs_shell,omitempty"`
	// Edition is the Hermes release whose promises the implementation makes. The
	// default is 0.15.1.
	Edition string `json:"edition,omitempty"`
	// Features are the optional features that it has.
	Features []string `json:"features,omitempty"`
	// Commit names the revision of its source, for reports.
	Commit string `json:"commit,omitempty"`
}

// StartParams makes the process load its settings as an entry point does. It
// comes at most once, straight after the handshake. A process that never gets
// it has all its settings in variables.
type StartParams struct {
	EntryPoint string `json:"entry_point"`
}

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

// ExecParams runs a bash command in a sandbox that is open, as the terminal tool does.
type ExecParams struct {
	Session
	Command string `json:"command"`
	Stdin   []byte `json:"stdin,omitempty"`
	// TimeoutSeconds of 0 leaves the configured timeout in force.
	TimeoutSeconds int `json:"timeout_seconds,omitempty"`
	// Raw goes below the terminal tool, to the sandbox itself: for stdin, "&",
	// exact bytes, and the suite's own observations.
	Raw bool `json:"raw,omitempty"`
}

// ExecResult is a command's outcome. A status other than 0 is no error.
type ExecResult struct {
	// Output is stdout and stderr, merged in any order.
	Output []byte `json:"output"`
	Status int    `json:"status"`
}

// CloseParams ends a session. Without Force the adapter must leave the choice
// to the implementation's default.
type CloseParams struct {
	Session
	Way   string `json:"way"`
	Force bool   `json:"force,omitempty"`
}

// ConfigGetParams names a setting, such as "terminal.timeout".
type ConfigGetParams struct {
	Key string `json:"key"`
}

// ConfigGetResult is the value that the next open would use.
type ConfigGetResult struct {
	Value any `json:"value"`
}

// ConfigSetParams is "config set KEY VALUE". Lists and maps are JSON text.
type ConfigSetParams struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// SettingsResult has each terminal setting but the backend.
type SettingsResult struct {
	Settings []Setting `json:"settings"`
}

// Setting is a key that the implementation knows.
type Setting struct {
	// Key is as for ConfigGetParams, and Variable its name in the environment.
	Key      string `json:"key"`
	Variable string `json:"variable"`
	// Default is null if the implementation states none.
	Default any `json:"default"`
}

// ServeParams starts the dashboard. Insecure mode comes from the variable
// HERMES_DASHBOARD_INSECURE, by the implementation's own reading of it.
type ServeParams struct {
	// Host is the host that the dashboard is told it serves, which selects the
	// gate. The listener is on 127.0.0.1 whatever it says.
	Host string `json:"host"`
	// Provider is absent when the dashboard has none.
	Provider *Provider `json:"provider,omitempty"`
	// Marker is the id of a session that /api/sessions must then list.
	Marker string `json:"marker"`
	// Insecure is the command line's --insecure.
	Insecure bool `json:"insecure,omitempty"`
}

// Provider is an OpenID Connect issuer on loopback.
type Provider struct {
	Issuer       string `json:"issuer"`
	ClientID     string `json:"client_id"`
	ClientSecret string `json:"client_secret"`
	// User is the verified email address of the person who logs in.
	User string `json:"user"`
}

// ServeResult describes a dashboard that accepts connections.
type ServeResult struct {
	// URL is the listener, as http://127.0.0.1:PORT.
	URL string `json:"url"`
	// AssetPath is the path of a file under /assets/.
	AssetPath string `json:"asset_path"`
	// Provider is the dashboard's name for the provider, if it has one.
	Provider string `json:"provider,omitempty"`
	// TokenHeader and Token are the credential of the token gate.
	TokenHeader string `json:"token_header,omitempty"`
	Token       string `json:"token,omitempty"`
}

// RoutesParams follows a serve. The adapter replaces every handler that could do
// real work by a stub that answers 2xx, and keeps the middleware and the checks
// before it. The suite may then request any route.
type RoutesParams struct {
	// Keep has the paths of public routes, as in Route, whose handlers stay.
	Keep []string `json:"keep,omitempty"`
}

// RoutesResult has each HTTP route of the dashboard.
type RoutesResult struct {
	Routes []Route `json:"routes"`
}

// Route is a path, with {name} for each parameter, and its methods.
type Route struct {
	Path    string   `json:"path"`
	Methods []string `json:"methods"`
}
