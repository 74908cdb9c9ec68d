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

// The routes from an implementation to the engine.
const (
	TransportCLI = "cli"
	TransportAPI = "api"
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
	// Features are the optional features that it has. It gets the operations and
	// fields of no other.
	Features []string `json:"features,omitempty"`
	// Commit names the revision of its source, for reports.
	Commit string `json:"commit,omitempty"`
}
