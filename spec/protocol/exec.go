package protocol

// The optional features of commands.
const (
	// FeatureRaw is ExecParams.Raw.
	FeatureRaw = "raw"
)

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
