package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/docker/cli/pkg/kvfile"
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
		more, err := kvfile.Parse(s.path(path), lookup)
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, more...)
	}
	return pairs, nil
}
