package baseline

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/userfile"
)

// values reads nodes in the forms that people and tools save, such as a number
// in quotes. It keeps the first error.
type values struct {
	err error
	// size is that of all text read. Aliases can make it far more than the file's.
	size int
}

func (v *values) fail(n *yaml.Node, format string, args ...any) {
	if v.err == nil {
		v.err = fmt.Errorf("line %d: %s", n.Line, fmt.Sprintf(format, args...))
	}
}

// checkKeys refuses what it does not know: a misspelt key would weaken the gate.
func (v *values) checkKeys(mapping *yaml.Node, allowed ...string) {
	lines := map[string]int{}
	for i := 0; i < len(mapping.Content) && v.err == nil; i += 2 {
		key := mapping.Content[i]
		v.checkUnique(key, v.text(key, "a key"), lines)
		switch meant := nearest(key.Value, allowed); {
		case meant == key.Value && meant != "":
		case strings.HasPrefix(key.Value, "\u00A0"):
			v.fail(key, "a no-break space indents this line; YAML needs plain spaces")
		case meant != "":
			v.fail(key, "unknown key %.80q; did you mean %s?", key.Value, meant)
		default:
			v.fail(key, "unknown key %.80q; the keys here are %s", key.Value, strings.Join(allowed, ", "))
		}
	}
}

func (v *values) checkUnique(n *yaml.Node, name string, lines map[string]int) {
	if line, seen := lines[name]; seen {
		v.fail(n, "%q is already on line %d; keep one of them", name, line)
	}
	lines[name] = n.Line
}

// list returns the members of a list, which may be null or saved as JSON text.
func (v *values) list(mapping *yaml.Node, key string) []*yaml.Node {
	n := valueOf(mapping, key)
	if isNull(n) {
		return nil
	}
	list := cmp.Or(n.Alias, n)
	if list.Kind == yaml.ScalarNode {
		// The blank lines give the members their lines in the file.
		if document, err := parseYAML(strings.Repeat("\n", n.Line-1) + list.Value); document != nil {
			list = document.Content[0]
		} else if err == nil {
			return nil
		}
	}
	if list.Kind != yaml.SequenceNode {
		v.fail(n, "%s must be a list, with a - before each item", key)
	}
	return slices.DeleteFunc(slices.Clone(list.Content), isNull)
}

func (v *values) text(n *yaml.Node, what string) string {
	if isNull(n) || v.err != nil {
		return ""
	}
	n = cmp.Or(n.Alias, n)
	v.err = userfile.CheckText(n.Value, n.Line)
	if v.size += len(n.Value); v.size > 4<<20 {
		v.fail(n, "its aliases expand to more than 4 MiB")
	} else if n.Kind != yaml.ScalarNode {
		v.fail(n, "%s must be one value; put it in quotes", what)
	}
	return strings.TrimSpace(n.Value)
}

func (v *values) number(mapping *yaml.Node, key string) int {
	n := valueOf(mapping, key)
	number, err := strconv.Atoi(strings.TrimSuffix(cmp.Or(v.text(n, key), "0"), ".0"))
	if err != nil || number < 0 {
		v.fail(n, "%s must be a whole number, not %.80q", key, n.Value)
	}
	return number
}

func (v *values) boolean(mapping *yaml.Node, key string) bool {
	n := valueOf(mapping, key)
	i := slices.Index([]string{"true", "1", "yes", "on", "false", "0", "no", "off", ""}, strings.ToLower(v.text(n, key)))
	if i < 0 {
		v.fail(n, "%s must be true or false, not %.80q", key, n.Value)
	}
	return i < 4
}

func valueOf(mapping *yaml.Node, key string) *yaml.Node {
	for i := 1; i < len(mapping.Content); i += 2 {
		if mapping.Content[i-1].Value == key {
			return mapping.Content[i]
		}
	}
	return nil
}

func isNull(n *yaml.Node) bool { return n == nil || n.ShortTag() == "!!null" }
