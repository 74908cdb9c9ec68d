package protocol

// The entry points of an agent.
const (
	EntryCLI     = "cli"
	EntryGateway = "gateway"
)

// StartParams makes the process load its settings as an entry point does. It
// comes at most once, straight after the handshake. A process that never gets
// it has all its settings in variables.
type StartParams struct {
	EntryPoint string `json:"entry_point"`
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
