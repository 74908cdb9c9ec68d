package protocol

// The entry points of an agent.
const (
	EntryCLI     = "cli"
	EntryGateway = "gateway"
	// EntryTUI is the agent behind a full-screen front end. It counts as a feature.
	EntryTUI = "tui"
)

// OpConfigCommand takes ConfigCommandParams.
const OpConfigCommand Op = "config_command"

// The optional features of the settings.
const (
	// FeatureConfigCommands is OpConfigCommand.
	FeatureConfigCommands = "config-commands"
	// FeatureConfigHints says that "config set" saves an unknown key with a
	// warning, and that "config unset" fails for a key that is not set.
	FeatureConfigHints = "config-hints"
	// FeatureManagedSettings says that the files in HERMES_MANAGED_DIR beat the user's.
	FeatureManagedSettings = "managed-settings"
	// FeatureMessagingCwd says that the gateway falls back on MESSAGING_CWD.
	FeatureMessagingCwd = "messaging-cwd"
)

// StartParams makes the process load its settings as an entry point does. It
// comes at most once, straight after the handshake. A process that never gets
// it has passed through no launcher.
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

// ConfigCommandParams is the user's "config get KEY", "config unset KEY" or
// "config set KEY VALUE". A status other than 0 is an error.
type ConfigCommandParams struct {
	// Verb is "get", "set" or "unset".
	Verb  string `json:"verb"`
	Key   string `json:"key"`
	Value string `json:"value,omitempty"`
}

// ConfigCommandResult has what the command printed, on stdout and stderr.
type ConfigCommandResult struct {
	Output string `json:"output"`
}
