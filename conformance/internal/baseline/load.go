package baseline

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/userfile"
)

// The keys of the file and of an entry.
const (
	keyFormat   = "format"
	keyRevision = "suite_revision"
	keyAreas    = "areas"
	keyEntries  = "known_failures"
	keyID       = "id"
	keyReason   = "reason"
	keyStage    = "stage"
	keyFlaky    = "flaky"
)

// Load reads a baseline. An empty file is one without entries.
func Load(path string) (*File, error) {
	source, err := userfile.Read(path, 1)
	if err != nil {
		return nil, fmt.Errorf("reading the baseline: %w", err)
	}
	f, err := parse(path, source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

func parse(path, source string) (*File, error) {
	f := New(path)
	f.crlf = strings.Contains(source, "\r\n")
	// The parser misplaces comments between other line ends.
	f.source = regexp.MustCompile(`\r+\n?`).ReplaceAllString(source, "\n")
	document, err := parseYAML(f.source)
	if document == nil {
		comments := regexp.MustCompile(`(?m)^#.*`).FindAllString(f.source, -1)
		f.document.HeadComment = cmp.Or(joinComments(comments...), header)
		return f, err
	}
	f.document = document
	root := document.Content[0]
	var v values
	switch {
	case root.Kind != yaml.MappingNode:
		v.fail(root, "expected keys such as %q", keyEntries+":")
	case v.number(root, keyFormat) > Format: // This comes first, since it explains any unknown key.
		v.fail(root, "this release reads baselines up to format %d; upgrade hermes-conformance", Format)
	case valueOf(root, "checks") != nil && valueOf(root, "suite") != nil:
		v.fail(root, `this is a report, not a baseline; "hermes-conformance baseline" makes one from it`)
	}
	v.checkKeys(root, keyFormat, keyRevision, keyAreas, keyEntries)
	f.revision = v.number(root, keyRevision)
	for _, n := range v.list(root, keyAreas) {
		f.areas = append(f.areas, v.text(n, "an area"))
	}
	lines := map[string]int{}
	for _, n := range v.list(root, keyEntries) {
		e := readEntry(&v, n)
		v.checkUnique(n, e.id, lines)
		f.entries = append(f.entries, e)
	}
	return f, v.err
}

// readEntry takes an id alone, or a mapping.
func readEntry(v *values, n *yaml.Node) entry {
	e, id := entry{node: n}, n
	if mapping := cmp.Or(n.Alias, n); mapping.Kind == yaml.MappingNode {
		v.checkKeys(mapping, keyID, keyReason, keyStage, keyFlaky)
		if e.stage = report.Stage(strings.ToLower(v.text(valueOf(mapping, keyStage), keyStage))); e.stage != "" && !slices.Contains(report.Stages(), e.stage) {
			v.fail(valueOf(mapping, keyStage), "stage must be setup, control or promise, not %.80q", e.stage)
		}
		id, e.reason, e.flaky = valueOf(mapping, keyID), v.text(valueOf(mapping, keyReason), keyReason), v.boolean(mapping, keyFlaky)
	}
	if e.id = v.text(id, keyID); e.id == "" {
		v.fail(n, "the entry has no id")
	}
	return e
}

// parseYAML returns the one document in text, or nil if it is empty.
func parseYAML(text string) (found *yaml.Node, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return found, nil
		case err != nil:
			return nil, syntaxError(text, err)
		case isNull(document.Content[0]):
			continue
		case found != nil:
			return nil, fmt.Errorf("line %d: a second document starts here; remove the ---", document.Line)
		}
		found = &document
	}
}

// syntaxError names the slips of typing and pasting that the parser does not.
func syntaxError(text string, err error) error {
	for slip := range slices.Chunk([]string{
		`\x00`, "this is not UTF-8; save the file as UTF-8",
		"^```", "remove the Markdown fence",
		`^<<<<<<<`, "a merge conflict is not resolved",
		`^ *\t+ *[^#\s]`, "a tab indents this line; YAML needs spaces",
		`^( *-?|[^#\n]*:)\xA0`, "a no-break space stands where YAML needs a plain one",
		`^[ -]*reason: [^"'#\n][^#\n]*: `, `quote a reason that contains ": "`,
	}, 2) {
		if at := regexp.MustCompile("(?m)" + slip[0]).FindStringIndex(text); at != nil {
			return fmt.Errorf("line %d: %s (%w)", 1+strings.Count(text[:at[0]], "\n"), slip[1], err)
		}
	}
	return err
}
