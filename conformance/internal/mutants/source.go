package mutants

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Edit changes one place in the reference.
type Edit struct {
	// In is a package, from impl/, such as "sandbox". A function's name narrows
	// it: "sandbox.Close" or "sandbox.Manager.Close". It may also be a file.
	In string
	// Old must occur once there, layout and comments aside. Without it, New
	// becomes the start of the function.
	Old, New string
}

// Source is the text of the reference's files, by their paths from impl/.
type Source map[string]string

// ReadSource leaves out the tests, and the comments of Go files.
func ReadSource(impl fs.FS) (Source, error) {
	s := Source{}
	return s, fs.WalkDir(impl, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(name, "_test.go") {
			return err
		}
		text, err := fs.ReadFile(impl, name)
		if err == nil && isGo(name) {
			err = blankComments(text)
		}
		s[name] = string(text)
		return err
	})
}

func isGo(name string) bool { return path.Ext(name) == ".go" }

// parse makes a node's Pos and End one more than its offsets in the text.
func parse(text string) (*ast.File, error) {
	return parser.ParseFile(token.NewFileSet(), "", text, parser.ParseComments|parser.SkipObjectResolution)
}

func textOf(text string, node ast.Node) string { return text[node.Pos()-1 : node.End()-1] }

func blankComments(text []byte) error {
	file, err := parse(string(text))
	if err != nil {
		return err
	}
	for _, group := range file.Comments {
		for _, c := range group.List {
			if !strings.HasPrefix(c.Text, "//go:") {
				copy(text[c.Pos()-1:], strings.Repeat(" ", len(c.Text)))
			}
		}
	}
	return nil
}

// With returns the source after the edits.
func (s Source) With(edits []Edit) (Source, error) {
	s = maps.Clone(s)
	for _, e := range edits {
		at, err := s.locate(e)
		if err != nil {
			return nil, fmt.Errorf("in %s: %w", e.In, err)
		}
		if e.Old == "" {
			e.New = "\n" + e.New + "\n"
		}
		s[at.file] = s[at.file][:at.start] + e.New + s[at.file][at.end:]
		if _, err := parse(s[at.file]); err != nil && isGo(at.file) {
			return nil, fmt.Errorf("in %s: the result does not parse: %w", e.In, err)
		}
	}
	return s, nil
}

// A span is a piece of a file.
type span struct {
	file       string
	start, end int
}

func (s Source) locate(e Edit) (span, error) {
	scopes := s.scopes(e.In)
	switch {
	case len(scopes) == 0:
		return span{}, errors.New("there is no such package, function or file")
	case e.Old != "":
	case len(scopes) == 1 && scopes[0].start > 0:
		return span{scopes[0].file, scopes[0].start, scopes[0].start}, nil
	default:
		return span{}, errors.New("an edit with no old text must name one function")
	}
	var found []span
	old := pattern(e.Old)
	for _, in := range scopes {
		for _, at := range old.FindAllStringIndex(s[in.file][in.start:in.end], -1) {
			found = append(found, span{in.file, in.start + at[0], in.start + at[1]})
		}
	}
	if len(found) != 1 {
		return span{}, fmt.Errorf("%q occurs %d times, not once", e.Old, len(found))
	}
	return found[0], nil
}

// scopes returns the files, or the insides of the functions, that an edit's In names.
func (s Source) scopes(in string) (scopes []span) {
	if text, ok := s[in]; ok {
		return []span{{in, 0, len(text)}}
	}
	dir, function, _ := strings.Cut(in, ".")
	for _, name := range slices.Sorted(maps.Keys(s)) {
		if path.Dir(name) != dir || !isGo(name) || !strings.Contains(s[name], path.Ext("." + function)[1:]) {
			continue
		}
		if function == "" {
			scopes = append(scopes, span{name, 0, len(s[name])})
			continue
		}
		file, _ := parse(s[name]) // Every Go file of a Source parses.
		for _, declared := range file.Decls {
			if f, ok := declared.(*ast.FuncDecl); ok && (f.Name.Name == function || receiver(s[name], f)+"."+f.Name.Name == function) {
				scopes = append(scopes, span{name, int(f.Body.Lbrace), int(f.Body.Rbrace)})
			}
		}
	}
	return scopes
}

func receiver(text string, f *ast.FuncDecl) string {
	if f.Recv == nil {
		return ""
	}
	return strings.TrimPrefix(textOf(text, f.Recv.List[0].Type), "*")
}

var word = regexp.MustCompile(`(\w+)|\S`)

// pattern matches the same words and signs in any layout, with or without a trailing comma.
func pattern(old string) *regexp.Regexp {
	var parts []string
	for _, match := range word.FindAllStringSubmatch(old, -1) {
		part := regexp.QuoteMeta(match[0])
		if match[1] != "" {
			part = `\b` + part + `\b`
		} else if len(parts) > 0 && (match[0] == ")" || match[0] == "}") {
			part = `(?:,\s*)?` + part
		}
		parts = append(parts, part)
	}
	return regexp.MustCompile(strings.Join(parts, `\s*`))
}
