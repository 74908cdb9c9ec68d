package baseline

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

const (
	maxFileSize = 1 << 20
	// maxExpanded bounds a file, in nodes plus bytes, with its aliases written out.
	maxExpanded = 4 * maxFileSize
)

func readLimited(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFileSize+1))
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("%s: the file is over the limit of 1 MiB", path)
	}
	return data, err
}

// decodeText gives UTF-8 with \n line ends, however the file was saved. Ids are
// ASCII, so a wrong guess at a legacy encoding cannot change a verdict.
func decodeText(data []byte) (text string, crlf bool, err error) {
	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}), len(data) > 1 && data[0] != 0 && data[1] == 0:
		data, err = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(data)
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}), len(data) > 1 && data[0] == 0 && data[1] != 0:
		data, err = unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder().Bytes(data)
	case !utf8.Valid(data):
		data, err = charmap.Windows1252.NewDecoder().Bytes(bytes.TrimPrefix(data, []byte("\uFEFF")))
	}
	text = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\uFEFF", "").Replace(string(data))
	return text, bytes.Contains(data, []byte("\r\n")), err
}

// parseYAML returns the one document in text, or nil if it is empty.
func parseYAML(text string) (*yaml.Node, error) {
	var found *yaml.Node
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
			return nil, errorAt(&document, "a second document starts here; remove the ---")
		case expandedSize(&document, map[*yaml.Node]int{}) > maxExpanded:
			return nil, errors.New("its aliases expand to more than 4 MiB")
		}
		found = &document
	}
}

// syntaxError names the slips of typing and pasting that the parser does not.
func syntaxError(text string, err error) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	aboutTabs := strings.Contains(message, "cannot start any token") || strings.Contains(message, "tab character")
	for i, line := range strings.Split(text, "\n") {
		code, _, _ := strings.Cut(strings.TrimLeft(line, " "), "#")
		switch {
		case strings.HasPrefix(line, "```"):
			return fmt.Errorf("line %d: remove the Markdown fence", i+1)
		case strings.HasPrefix(line, "<<<<<<<"):
			return fmt.Errorf("line %d: a merge conflict is not resolved", i+1)
		case aboutTabs && strings.HasPrefix(code, "\t"):
			return fmt.Errorf("line %d: a tab indents this line; YAML needs spaces", i+1)
		case strings.HasPrefix(strings.TrimPrefix(code, "-"), "\u00A0"), strings.Contains(code, ":\u00A0"):
			return fmt.Errorf("line %d: a no-break space stands where YAML needs a plain one", i+1)
		}
	}
	if strings.Contains(message, "mapping values are not allowed") {
		message += `; check the indentation, and quote a reason that contains ": "`
	}
	return errors.New(message)
}

func expandedSize(n *yaml.Node, seen map[*yaml.Node]int) int {
	n = target(n)
	if size, ok := seen[n]; ok {
		return size
	}
	seen[n] = maxExpanded + 1 // What an alias inside n to n itself gets.
	size := 1 + len(n.Value)
	for _, child := range n.Content {
		size = min(size+expandedSize(child, seen), maxExpanded+1)
	}
	seen[n] = size
	return size
}

func target(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isNull(n *yaml.Node) bool { return n == nil || target(n).ShortTag() == "!!null" }

func errorAt(n *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", n.Line, fmt.Sprintf(format, args...))
}
