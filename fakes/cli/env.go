package cli

import (
	"bufio"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/pflag"
)

// envFlags declares --env and --env-file. The result gives their variables,
// those from files first.
func (s *session) envFlags(flags *pflag.FlagSet) func() ([]string, error) {
	var entries []string
	files := flags.StringArray("env-file", nil, "")
	flags.FuncP("env", "e", "", func(entry string) error {
		name, _, hasValue := strings.Cut(entry, "=")
		if name == "" {
			return fmt.Errorf("invalid environment variable: %s", entry)
		}
		if value, ok := s.lookupEnv(name); ok && !hasValue {
			entry += "=" + value
		}
		if s.name != "exec" {
			entries = slices.DeleteFunc(entries, func(old string) bool { return strings.HasPrefix(old+"=", name+"=") })
		}
		entries = append(entries, entry)
		return nil
	})
	return func() ([]string, error) {
		fromFiles, err := s.readPairs(*files, s.lookupEnv)
		return append(fromFiles, entries...), err
	}
}

// readPairs reads files of NAME=VALUE lines, which know no quoting. A bare
// NAME takes its value from lookup, or is dropped.
func (s *session) readPairs(paths []string, lookup func(string) (string, bool)) ([]string, error) {
	var pairs []string
	for _, path := range paths {
		content, err := os.ReadFile(s.path(path))
		if err != nil {
			return nil, err
		}
		more, err := parsePairs(string(content), lookup)
		if err != nil {
			return nil, fmt.Errorf("invalid env file (%s): %w", path, err)
		}
		pairs = append(pairs, more...)
	}
	return pairs, nil
}

func parsePairs(content string, lookup func(string) (string, bool)) ([]string, error) {
	var pairs []string
	// The real command has the scanner's limit too: 64 KiB to a line.
	lines := bufio.NewScanner(strings.NewReader(strings.TrimPrefix(content, "\ufeff")))
	for number := 1; lines.Scan(); number++ {
		line := strings.TrimLeftFunc(lines.Text(), unicode.IsSpace)
		name, _, hasValue := strings.Cut(line, "=")
		switch {
		case !utf8.ValidString(line):
			return nil, fmt.Errorf("invalid utf8 bytes at line %d", number)
		case line == "" || line[0] == '#':
		case name == "":
			return nil, fmt.Errorf("no variable name on line '%s'", line)
		case strings.ContainsAny(name, " \t"):
			return nil, fmt.Errorf("variable '%s' contains whitespaces", name)
		case hasValue:
			pairs = append(pairs, line)
		default:
			if value, ok := lookup(name); ok {
				pairs = append(pairs, name+"="+value)
			}
		}
	}
	return pairs, lines.Err()
}
