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
	env        map[string]string
	statements []statement
	last       map[string]statement
}

// statement is a NAME=value, whose quotes can span several lines, or any other line.
type statement struct {
	source                       string
	line                         int
	export, name, value, comment string
	err                          error
}

func readDotenv(path string, env map[string]string) (*dotenvFile, error) {
	file, err := readText(path)
	if err != nil {
		return nil, err
	}
	f := &dotenvFile{textFile: file, env: env, last: map[string]statement{}}
	references := expander{resolve: f.reference}
	for rest, line := file.text, 1; rest != ""; {
		s := parseStatement(rest)
		s.line, line = line, line+1+strings.Count(s.source, "\n")
		rest = strings.TrimPrefix(rest[len(s.source):], "\n")
		if s.value = references.expand(s.value); references.err != nil {
			return nil, fmt.Errorf("%s: %w", f.at(s.line), references.err)
		}
		if !utf8.ValidString(s.name + s.value) {
			s.err = errNotUTF8
		}
		f.statements = append(f.statements, s)
		// Hermes skips a bad line, so an earlier value stands. For a setting that would hide the slip.
		if s.name != "" && (s.err == nil || errors.Is(s.err, errNotUTF8) || isKeyVariable(s.name)) {
			f.last[s.name] = s
		}
	}
	return f, nil
}

// assignment is python-dotenv's grammar. A space in it is any but a line end.
var assignment = sync.OnceValue(func() *regexp.Regexp {
	const spaces = `\t\v\f\x1c-\x1f\x85\pZ`
	const name, quoted = `'([^'\n]+)'|([^=#\n` + spaces + `]+)`, `'(?:\\'|[^'])*'|"(?:\\"|[^"])*"`
	const grammar = `(?m)\A *(export +)?(?:` + name + `) *=(?: *(` + quoted + `) *(#.*)?|(.*?)(?: +(#.*))?)$`
	return regexp.MustCompile(strings.ReplaceAll(grammar, " ", "["+spaces+"]"))
})

var unescapers = sync.OnceValue(func() map[byte]*strings.Replacer {
	return map[byte]*strings.Replacer{
		'\'': strings.NewReplacer(`\\`, `\`, `\'`, "'"),
		'"':  strings.NewReplacer(`\\`, `\`, `\'`, "'", `\"`, `"`, `\a`, "\a", `\b`, "\b", `\f`, "\f", `\n`, "\n", `\r`, "\r", `\t`, "\t", `\v`, "\v"),
	}
})

// parseStatement takes one statement from the start of text.
func parseStatement(text string) statement {
	line, _, _ := strings.Cut(text, "\n")
	if content := strings.TrimSpace(line); content == "" || content[0] == '#' {
		return statement{source: line}
	}
	m := assignment().FindStringSubmatch(text)
	if m == nil {
		s := statement{source: line, err: errors.New("expected NAME=value")}
		// Naming the key lets "set KEY=1" and "KEY: 1" be errors, not just warnings.
		words := strings.FieldsFunc(line, func(r rune) bool { return r == ':' || r == '=' || unicode.IsSpace(r) })
		if i := slices.IndexFunc(words[:min(2, len(words))], isKeyVariable); i >= 0 {
			s.name = words[i]
		}
		return s
	}
	s := statement{source: m[0], export: m[1], name: m[2] + m[3], value: strings.TrimSpace(m[6]), comment: m[5] + m[7]}
	if quoted := m[4]; quoted != "" {
		s.value = unescapers()[quoted[0]].Replace(quoted[1 : len(quoted)-1])
	} else if strings.IndexAny(s.value, `'"`) == 0 {
		s.err = errors.New("the quote is not closed, or text follows it; put JSON in single quotes")
	}
	return s
}

// reference resolves NAME and NAME:-default. An unknown name is empty.
func (f *dotenvFile) reference(inner string) (string, bool) {
	name, fallback, _ := strings.Cut(inner, ":-")
	if value, ok := f.variable(name); ok {
		return value, true
	}
	return fallback, !strings.Contains(name, ":")
}

// variable is what a reference means in either file: Hermes loads .env over
// the environment before it expands one.
func (f *dotenvFile) variable(name string) (string, bool) {
	if s, ok := f.last[name]; ok {
		return s.value, true
	}
	value, ok := f.env[name]
	return value, ok
}

// lookup is what forwarding a name means: the environment's value, or else the file's.
func (f *dotenvFile) lookup(name string) (string, bool) {
	if value := f.env[name]; value != "" {
		return value, true
	}
	if s, ok := f.last[name]; ok && s.err == nil {
		return s.value, true
	}
	return "", false
}

// check is for a variable that is needed. Skipping it would change the settings.
func (f *dotenvFile) check(name string) error {
	if s := f.last[name]; s.err != nil {
		return fmt.Errorf("%s: %s: %w", f.at(s.line), name, s.err)
	}
	return nil
}

func (f *dotenvFile) find(k key) candidate {
	s, ok := f.last[k.variable()]
	if !ok {
		return candidate{}
	}
	return candidate{raw: s.value, err: s.err, source: Source{File: f.path, Line: s.line, Variable: s.name}}
}

// warnings never quote a line, since it may hold a secret.
func (f *dotenvFile) warnings() []string {
	var warnings []string
	for _, s := range f.statements {
		if s.err != nil {
			warnings = append(warnings, fmt.Sprintf("%s: this line is ignored: %v", f.at(s.line), s.err))
		} else {
			warnings = append(warnings, variableWarnings(f.at(s.line), s.name)...)
		}
	}
	return warnings
}

// edited returns the file's text with one assignment to name, in place of the
// first that it had, or with none if value is nil.
func (f *dotenvFile) edited(name string, value any) string {
	statements := f.statements
	if _, ok := f.last[name]; !ok && value == nil {
		return f.text
	} else if !ok {
		statements = append(slices.Clip(statements), statement{name: name})
	}
	var lines []string
	for _, s := range statements {
		if s.name != name {
			lines = append(lines, s.source)
		} else if value != nil {
			lines = append(lines, strings.TrimSpace(s.export+name+"="+dotenvValue(value)+" "+s.comment))
			value = nil
		}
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
	case !strings.ContainsAny(s[:1], `'"`) && parseStatement("A="+s).value == s:
		return s
	}
	return "'" + strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(s) + "'"
}
