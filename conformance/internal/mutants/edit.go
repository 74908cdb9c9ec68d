package mutants

import (
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"regexp"
	"strconv"
	"strings"
)

// Edit replaces one piece of text in a file of the reference.
type Edit struct {
	// In is the file, from impl/.
	In string
	// Old must occur exactly once. Any run of white space in it matches any other.
	Old, New string
	// Import is a package that New needs, and the file may lack.
	Import string
}

// Apply returns the new text of each file that the edits change. It reads impl,
// and changes nothing there.
func (p Program) Apply(impl fs.FS) (map[string]string, error) {
	texts := map[string]string{}
	for _, e := range p.Edits {
		text, edited := texts[e.In]
		if !edited {
			original, err := fs.ReadFile(impl, e.In)
			if err != nil {
				return nil, err
			}
			text = string(original)
		}
		text, err := e.apply(text)
		if err != nil {
			return nil, fmt.Errorf("impl/%s: %w", e.In, err)
		}
		texts[e.In] = text
	}
	return texts, nil
}

func (e Edit) apply(text string) (string, error) {
	words := strings.Fields(regexp.QuoteMeta(e.Old))
	if len(words) == 0 {
		return "", errors.New("an edit has no old text")
	}
	places := regexp.MustCompile(strings.Join(words, `\s+`)).FindAllStringIndex(text, -1)
	if len(places) != 1 {
		return "", fmt.Errorf("%q occurs %d times, not once", e.Old, len(places))
	}
	text = text[:places[0][0]] + e.New + text[places[0][1]:]
	if path.Ext(e.In) != ".go" {
		return text, nil
	}
	return withImport(text, e.Import)
}

// withImport also makes sure that the text is still Go.
func withImport(text, pkg string) (string, error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", text, parser.SkipObjectResolution)
	if err != nil {
		return "", fmt.Errorf("the result does not parse: %w", err)
	}
	if pkg == "" {
		return text, nil
	}
	for _, imported := range file.Imports {
		if imported.Path.Value == strconv.Quote(pkg) {
			return text, nil
		}
	}
	at := files.Position(file.Name.End()).Offset
	return text[:at] + "; import " + strconv.Quote(pkg) + text[at:], nil
}
