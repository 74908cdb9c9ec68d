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

// oneLine drops a script's comments and joins its lines.
func oneLine(script string) string {
	var joined strings.Builder
	for line := range strings.Lines(script) {
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, "#") {
			joined.WriteString(line + " ")
		}
	}
	return joined.String()
}

// streams reports whether input needs the shell's own stdin. The only way to
// end that input is to close it, which uses the shell up.
func streams(stdin io.Reader) bool {
	sized, ok := stdin.(interface{ Len() int })
	return stdin != nil && (!ok || sized.Len() > inlineLimit)
}

// mode tells the shell whether to take another command after this one, and
// whether this one writes to stdout alone.
func mode(cmd Command) string {
	words := "last"
	if !streams(cmd.Stdin) {
		words = "again"
	}
	if cmd.Stderr == nil {
		words += " merged"
	}
	return words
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
