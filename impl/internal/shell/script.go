package shell

import (
	_ "embed"
	"fmt"
	"io"
	"strings"
)

var (
	//go:embed driver.bash
	driverScript string
	//go:embed setup.bash
	setupScript string
	//go:embed profile.bash
	profileScript string
	//go:embed kill.bash
	killScript string
)

const (
	// tagVariable marks the processes of one command.
	tagVariable = "HERMES_SANDBOX_COMMAND"
	// inlineLimit is the most input that travels with its command.
	inlineLimit = 32 << 10
)

// Quote returns s as one word of bash.
func Quote(s string) string {
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// Bare returns a bash for a script that takes no start-up file, option or function from its environment.
func Bare(script string) []string { return []string{"bash", "--norc", "-p", "-c", script} }

// streams reports whether input needs the shell's own stdin. The only way to
// end that input is to close it, which uses the shell up.
func streams(stdin io.Reader) bool {
	sized, ok := stdin.(interface{ Len() int })
	return stdin != nil && (!ok || sized.Len() > inlineLimit)
}

// redirections returns the bash that connects a command's input and output.
func redirections(cmd Command) (string, error) {
	script := ""
	switch {
	case cmd.Stdin == nil:
		script = "exec </dev/null\n"
	case !streams(cmd.Stdin):
		input, err := io.ReadAll(cmd.Stdin)
		if err != nil {
			return "", fmt.Errorf("reading the command's input: %w", err)
		}
		escaped := strings.NewReplacer(`\`, `\\`, "\x00", `\0000`).Replace(string(input))
		script = "exec < <(printf %b " + Quote(escaped) + ")\n"
	}
	if cmd.Stderr == nil {
		script += "exec 2>&1\n"
	}
	return script, nil
}
