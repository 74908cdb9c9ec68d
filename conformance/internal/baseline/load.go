package baseline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The keys of the file and of an entry.
const (
	keyFormat   = "format"
	keyRevision = "suite_revision"
	keyAreas    = "areas"
	keyEntries  = "known_failures"
	keyID       = "id"
	keyReason   = "reason"
	keyFlaky    = "flaky"
)

// Load reads a baseline. An empty file is one without entries.
func Load(path string) (*File, error) {
	data, err := readLimited(path)
	if err != nil {
		return nil, fmt.Errorf("reading the baseline: %w", err)
	}
	f, err := parse(path, data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

func parse(path string, data []byte) (*File, error) {
	text, crlf, err := decodeText(data)
	if err != nil {
		return nil, err
	}
	document, err := parseYAML(text)
	if err != nil {
		return nil, err
	}
	if document == nil {
		f := New(path)
		comments := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return !strings.HasPrefix(line, "#") })
		f.document.HeadComment = cmp.Or(joinComments(comments...), header)
		return f, nil
	}
	f := &File{path: path, document: document, crlf: crlf}
	return f, f.read(document.Content[0])
}

func (f *File) read(root *yaml.Node) error {
	if root.Kind != yaml.MappingNode {
		return errorAt(root, "expected keys such as %q", keyEntries+":")
	}
	// The format comes first, since a newer one explains any unknown key.
	format, err := wholeNumber(valueOf(root, keyFormat), keyFormat)
	if err != nil {
		return err
	}
	if format > Format {
		return fmt.Errorf("the baseline has format %d, and this release reads format %d; upgrade hermes-conformance", format, Format)
	}
	if valueOf(root, "checks") != nil && valueOf(root, "suite") != nil {
		return errors.New(`this is a report, not a baseline; "hermes-conformance baseline" makes one from it`)
	}
	if err := checkKeys(root, keyFormat, keyRevision, keyAreas, keyEntries); err != nil {
		return err
	}
	if f.revision, err = wholeNumber(valueOf(root, keyRevision), keyRevision); err != nil {
		return err
	}
	return cmp.Or(f.readAreas(valueOf(root, keyAreas)), f.readEntries(valueOf(root, keyEntries)))
}

func (f *File) readAreas(list *yaml.Node) error {
	nodes, err := items(list, keyAreas)
	for _, n := range nodes {
		area, err := scalar(n, "an area")
		if err != nil {
			return err
		}
		f.areas = append(f.areas, area)
	}
	return err
}

func (f *File) readEntries(list *yaml.Node) error {
	nodes, err := items(list, keyEntries)
	lines := map[string]int{}
	for _, n := range nodes {
		e, err := readEntry(n)
		if err != nil {
			return err
		}
		if line, ok := lines[e.id]; ok {
			return errorAt(n, "%q is already on line %d; keep one of them", e.id, line)
		}
		lines[e.id] = n.Line
		f.entries = append(f.entries, e)
	}
	return err
}

// readEntry takes an id alone, or a mapping.
func readEntry(n *yaml.Node) (e entry, err error) {
	e.node = n
	id := target(n)
	if mapping := id; mapping.Kind == yaml.MappingNode {
		if err := checkKeys(mapping, keyID, keyReason, keyFlaky); err != nil {
			return e, err
		}
		if e.reason, err = scalar(valueOf(mapping, keyReason), keyReason); err != nil {
			return e, err
		}
		if e.flaky, err = boolean(valueOf(mapping, keyFlaky), keyFlaky); err != nil {
			return e, err
		}
		id = valueOf(mapping, keyID)
	}
	if e.id, err = scalar(id, keyID); err == nil && e.id == "" {
		err = errorAt(n, "the entry has no id")
	}
	return e, err
}

func valueOf(mapping *yaml.Node, key string) *yaml.Node {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == key {
			return pair[1]
		}
	}
	return nil
}

// checkKeys refuses what it does not know: a misspelt key would weaken the gate.
func checkKeys(mapping *yaml.Node, allowed ...string) error {
	lines := map[string]int{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		key := pair[0]
		if line, ok := lines[key.Value]; ok {
			return errorAt(key, "%q is already on line %d; keep one of them", key.Value, line)
		}
		lines[key.Value] = key.Line
		if slices.Contains(allowed, key.Value) {
			continue
		}
		if strings.HasPrefix(key.Value, "\u00A0") {
			return errorAt(key, "a no-break space indents this line; YAML needs plain spaces")
		}
		if meant, ok := nearest(key.Value, allowed); ok {
			return errorAt(key, "unknown key %.80q; did you mean %s?", key.Value, meant)
		}
		return errorAt(key, "unknown key %.80q; the keys here are %s", key.Value, strings.Join(allowed, ", "))
	}
	return nil
}

// items returns the members of a list, which may be null or saved as JSON text.
func items(n *yaml.Node, what string) ([]*yaml.Node, error) {
	if isNull(n) {
		return nil, nil
	}
	list := target(n)
	if list.Kind == yaml.ScalarNode {
		document, err := parseYAML(list.Value)
		if err == nil && document == nil {
			return nil, nil
		}
		if err == nil {
			list = document.Content[0]
			moveTo(list, n.Line)
		}
	}
	if list.Kind != yaml.SequenceNode {
		return nil, errorAt(n, "%s must be a list, with a - before each item", what)
	}
	return slices.DeleteFunc(slices.Clone(list.Content), isNull), nil
}

func moveTo(n *yaml.Node, line int) {
	n.Line = line
	for _, child := range n.Content {
		moveTo(child, line)
	}
}

func scalar(n *yaml.Node, what string) (string, error) {
	if isNull(n) {
		return "", nil
	}
	if target(n).Kind != yaml.ScalarNode {
		return "", errorAt(n, "%s must be one value; put it in quotes", what)
	}
	return strings.TrimSpace(target(n).Value), nil
}

func wholeNumber(n *yaml.Node, what string) (int, error) {
	s, err := scalar(n, what)
	if s == "" {
		return 0, err
	}
	number, err := strconv.Atoi(strings.TrimSuffix(s, ".0"))
	if err != nil || number < 0 {
		return 0, errorAt(n, "%s must be a whole number, not %.80q", what, s)
	}
	return number, nil
}

func boolean(n *yaml.Node, what string) (bool, error) {
	s, err := scalar(n, what)
	switch strings.ToLower(s) {
	case "true", "1", "yes", "on":
		return true, nil
	case "false", "0", "no", "off", "":
		return false, err
	}
	return false, errorAt(n, "%s must be true or false, not %.80q", what, s)
}
