package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// dotenvFile is a .env file, read by python-dotenv's rules as Hermes reads it.
// The Go libraries differ from those in $NAME, escapes and bad lines, and keep
// no line numbers.
type dotenvFile struct {
	textFile
	env      map[string]string
	bindings []binding
	last     map[string]binding
}

// binding is one NAME=value.
type binding struct {
	name, value string
	// line counts from 1. A quoted value can span several lines.
	line, span int
	exported   bool
	err        error
}

func readDotenv(path string, env map[string]string) (*dotenvFile, error) {
	file, err := readText(path)
	if err != nil {
		return nil, err
	}
	f := &dotenvFile{textFile: file, env: env, last: map[string]binding{}}
	references := expander{resolve: f.reference}
	for rest, line := file.text, 1; rest != ""; {
		b, after := parseBinding(rest)
		b.line, b.span = line, 1+strings.Count(strings.TrimSuffix(rest[:len(rest)-len(after)], "\n"), "\n")
		rest, line = after, line+b.span
		if b.name == "" && b.err == nil {
			continue
		}
		if b.value = references.expand(b.value); references.err != nil {
			return nil, fmt.Errorf("%s: %w", f.at(b.line), references.err)
		}
		if !utf8.ValidString(b.name + b.value) {
			b.err = errNotUTF8
		}
		f.bindings = append(f.bindings, b)
		f.last[b.name] = b
	}
	return f, nil
}

// parseBinding takes one binding from the start of text. A comment or a blank
// line gives the zero binding.
func parseBinding(text string) (b binding, rest string) {
	line, rest, _ := strings.Cut(text, "\n")
	content := strings.TrimLeftFunc(line, unicode.IsSpace)
	if content == "" || content[0] == '#' {
		return b, rest
	}
	if after, ok := strings.CutPrefix(content, "export"); ok && strings.IndexFunc(after, unicode.IsSpace) == 0 {
		content, b.exported = strings.TrimLeftFunc(after, unicode.IsSpace), true
	}
	name, value, found := strings.Cut(content, "=")
	b.name = strings.Trim(strings.TrimSpace(name), "'")
	if !found || b.name == "" || strings.ContainsFunc(b.name, unicode.IsSpace) {
		// Naming the key lets "set KEY=1" and "KEY: 1" be errors, not just warnings.
		words := strings.FieldsFunc(name, func(r rune) bool { return r == ':' || unicode.IsSpace(r) })
		if i := slices.IndexFunc(words[:min(2, len(words))], isKeyVariable); i >= 0 {
			b.name = words[i]
		}
		b.err = errors.New("expected NAME=value")
		return b, rest
	}
	quoted := strings.TrimLeftFunc(value, unicode.IsSpace)
	if quoted == "" || quoted[0] != '"' && quoted[0] != '\'' {
		b.value = strings.TrimSpace(withoutComment(value))
		return b, rest
	}
	var after string
	if b.value, after, b.err = unquote(text[len(line)-len(quoted):]); b.err != nil {
		return b, rest
	}
	return b, after
}

var inlineComment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\s#.*`) })

func withoutComment(value string) string { return inlineComment().ReplaceAllString(value, "") }

// unquote reads a quoted value and the remainder of its last line.
func unquote(text string) (value, rest string, err error) {
	escapes, meanings := `\'`, `\'`
	if text[0] == '"' {
		escapes, meanings = `\'"abfnrtv`, "\\'\"\a\b\f\n\r\t\v"
	}
	var b strings.Builder
	for i := 1; i < len(text); i++ {
		c := text[i]
		if c == text[0] {
			tail, rest, _ := strings.Cut(text[i+1:], "\n")
			if tail = strings.TrimSpace(tail); tail != "" && tail[0] != '#' {
				return "", "", errors.New("text follows the closing quote; put JSON in single quotes")
			}
			return b.String(), rest, nil
		}
		if c == '\\' && i+1 < len(text) {
			if at := strings.IndexByte(escapes, text[i+1]); at >= 0 {
				c = meanings[at]
				i++
			}
		}
		b.WriteByte(c)
	}
	return "", "", errors.New("the quote is not closed")
}

// reference resolves NAME and NAME:-default. An unknown name is empty.
func (f *dotenvFile) reference(inner string) (string, bool) {
	name, fallback, _ := strings.Cut(inner, ":-")
	if value, ok := f.lookup(name); ok {
		return value, true
	}
	if f.checkEncoding(name) != nil {
		return f.last[name].value, true
	}
	return fallback, !strings.Contains(name, ":")
}

// lookup finds a variable in the environment, or else in the file.
func (f *dotenvFile) lookup(name string) (string, bool) {
	if value, ok := f.env[name]; ok {
		return value, true
	}
	b, ok := f.last[name]
	return b.value, ok && b.err == nil
}

// checkEncoding is for a variable that is needed. Skipping it would change the settings.
func (f *dotenvFile) checkEncoding(name string) error {
	if _, ok := f.lookup(name); ok || !errors.Is(f.last[name].err, errNotUTF8) {
		return nil
	}
	return fmt.Errorf("%s: %s: %w", f.at(f.last[name].line), name, errNotUTF8)
}

func (f *dotenvFile) find(k key) candidate {
	b, ok := f.last[k.variable()]
	if !ok {
		return candidate{}
	}
	return candidate{raw: b.value, err: b.err, source: Source{File: f.path, Line: b.line, Variable: b.name}}
}

// warnings never quote a line, since it may hold a secret.
func (f *dotenvFile) warnings() []string {
	var warnings []string
	for _, b := range f.bindings {
		if b.err != nil {
			warnings = append(warnings, fmt.Sprintf("%s: this line is ignored: %v", f.at(b.line), b.err))
		} else if meant, ok := nearVariable(b.name); ok {
			warnings = append(warnings, ignored(f.at(b.line), b.name, meant))
		}
	}
	return warnings
}

// edited returns the file's text with one binding for name, in place of the
// first that it had, or with none if value is nil.
func (f *dotenvFile) edited(name string, value any) string {
	lines := splitLines(f.text)
	at, prefix, comment := len(lines), "", ""
	for _, b := range slices.Backward(f.bindings) {
		if b.name != name {
			continue
		}
		at, prefix, comment = b.line-1, "", ""
		if b.exported {
			prefix = "export "
		}
		if !strings.Contains(b.value, "#") {
			comment = inlineComment().FindString(lines[at+b.span-1])
		}
		lines = slices.Delete(lines, at, at+b.span)
	}
	if value != nil {
		lines = slices.Insert(lines, at, prefix+name+"="+dotenvValue(value)+comment)
	} else if at == len(splitLines(f.text)) {
		return f.text
	}
	return joinLines(lines)
}

// jsonHazard matches an escape in JSON, and what python-dotenv or a shell would
// misread in single quotes. Hermes splits a line at a second NAME=.
var jsonHazard = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\.|'|[A-Z0-9_]=`) })

// dotenvValue writes a value so that python-dotenv and Hermes' own simpler
// reader, which knows no escapes, both get it back.
func dotenvValue(value any) string {
	s := text(value)
	switch value.(type) {
	case []any, map[string]any, []string, map[string]string:
		return "'" + jsonHazard().ReplaceAllStringFunc(s, func(hazard string) string {
			if hazard == `\\` {
				return `\u005c`
			}
			if hazard[0] == '\\' {
				return hazard
			}
			return strings.NewReplacer("'", `\u0027`, "=", `\u003d`).Replace(hazard)
		}) + "'"
	}
	switch {
	case !strings.ContainsAny(s, " \t\"'\\#&;|<>()`"):
		return s
	case !strings.ContainsAny(s, `'\`):
		return "'" + s + "'"
	case !strings.ContainsAny(s[:1], `'"`) && withoutComment(s) == s:
		return s
	}
	return "'" + strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(s) + "'"
}
