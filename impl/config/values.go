package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// maxNumber keeps seconds within a time.Duration, and megabytes within an
// int64 of bytes.
const maxNumber = 1_000_000_000

// single returns the text of a raw value that is no list or map.
func single(raw any) (string, error) {
	switch raw.(type) {
	case []any:
		return "", errors.New("expected one value, found a list")
	case map[string]any:
		return "", errors.New(`expected one value, found a map; quote a value that contains ": "`)
	}
	s, _ := raw.(string)
	if strings.ContainsRune(s, 0) {
		return "", errors.New("the value contains a NUL character")
	}
	return s, nil
}

// word is single for a value that is never prose, where curly quotes can only
// be an editor's idea of straight ones.
func word(raw any) (string, error) {
	s, err := single(raw)
	if strings.TrimLeft(s, "“”„‘’") != s {
		return "", errors.New(`the value is in curly quotes; use straight ones (")`)
	}
	return s, err
}

// collection returns a list or map, which may have been saved as text. Its
// errors do not quote the value, which may hold secrets.
func collection[T []any | map[string]any](raw any, want string) (T, error) {
	if s, ok := raw.(string); ok {
		var err error
		if raw, err = parseText(s); err != nil {
			return nil, fmt.Errorf("expected %s: %w", want, err)
		}
	}
	if v, ok := raw.(T); ok || isEmpty(raw) {
		return v, nil
	}
	return nil, fmt.Errorf("expected %s", want)
}

func isEmpty(raw any) bool {
	switch v := raw.(type) {
	case []any:
		return len(v) == 0
	case map[string]any:
		return len(v) == 0
	}
	return raw == nil
}

// parseText reads JSON, or the flow YAML that is left of it when Python prints
// it or a shell eats its quotes.
func parseText(s string) (any, error) {
	s = strings.TrimSpace(s)
	jsonErr := json.Unmarshal([]byte(s), new(json.RawMessage))
	if jsonErr == nil {
		var v any
		decoder := json.NewDecoder(strings.NewReader(s))
		decoder.UseNumber()
		err := decoder.Decode(&v)
		return mapLeaves(v, strings.Clone), err
	}
	if !strings.HasPrefix(s, "[") && !strings.HasPrefix(s, "{") {
		return s, nil
	}
	// With double quotes it was meant as JSON, and YAML might hide the slip.
	if root, err := parseYAML(s); err == nil && !strings.Contains(s, `"`) {
		v, err := plain(root)
		return mapLeaves(v, strings.Clone), err
	}
	if strings.Contains(s, "\u00A0") {
		return nil, errors.New("not valid JSON; it has a no-break space")
	}
	return nil, fmt.Errorf("not valid JSON: %w", jsonErr)
}

func number(s string) (float64, bool) {
	n, err := strconv.ParseFloat(strings.ReplaceAll(s, "_", ""), 64)
	return math.Abs(n), err == nil && n >= 0 && n <= maxNumber
}

func whole(s, unit string, least int) (int, error) {
	n, ok := number(s)
	if !ok || n != math.Trunc(n) || n < float64(least) {
		return 0, fmt.Errorf("%s is not a whole number of %s from %d to %d", quote(s), unit, least, maxNumber)
	}
	if before, after, _ := strings.Cut(s, "."); after == "000" && len(before) <= 3 {
		return 0, fmt.Errorf("%s could be %s or %s000 %s; write one of those", quote(s), before, before, unit)
	}
	return int(n), nil
}

// text is a value as a variable holds it: a string as it is, the rest as JSON.
func text(value any) string {
	if s, ok := value.(string); ok {
		return s
	}
	return asJSON(value)
}

// asJSON gives one line that is YAML too, with the same meaning.
func asJSON(value any) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Settings hold only what JSON can.
	var line strings.Builder
	for _, r := range strings.TrimSuffix(b.String(), "\n") {
		if isUnprintable(r) {
			fmt.Fprintf(&line, `\u%04x`, r)
		} else {
			line.WriteRune(r)
		}
	}
	return line.String()
}

func isUnprintable(r rune) bool {
	return unicode.IsControl(r) && r != '\t' || r == 0xFEFF || r == 0xFFFE || r == 0xFFFF
}

// quote shows the start of a value in a message.
func quote(s string) string {
	const most = 80
	if runes := []rune(s); len(runes) > most {
		s = string(runes[:most]) + "…"
	}
	return strconv.Quote(s)
}

// expander replaces ${…} references, up to a total size.
type expander struct {
	// resolve gets the text between the braces. False keeps the reference.
	resolve func(string) (string, bool)
	added   int
	err     error
}

var referencePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{[^}]*\}`) })

func (e *expander) expand(s string) string {
	return referencePattern().ReplaceAllStringFunc(s, func(reference string) string {
		value, ok := e.resolve(reference[2 : len(reference)-1])
		if e.added += len(value); e.added > maxFileSize {
			ok, e.err = false, errors.New("${…} references expand to more than 1 MiB")
		}
		if !ok {
			return reference
		}
		return value
	})
}

// substitute expands the references in a value of config.yaml. A list or map
// that is saved as text is parsed first, so that no variable can break it.
func substitute(k key, raw any, dot *dotenvFile) (any, error) {
	if s, ok := raw.(string); ok && (k.field.kind == "list" || k.field.kind == "map") {
		if parsed, err := parseText(s); err == nil {
			raw = parsed
		}
	}
	var e expander
	e.resolve = func(name string) (string, bool) {
		name = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(name), "env:"))
		e.err = cmp.Or(e.err, dot.check(name))
		return dot.variable(name)
	}
	raw = mapLeaves(raw, e.expand)
	return raw, e.err
}

// mapLeaves drops the nulls of a raw value, and changes the other leaves as
// text: Hermes skips or respells a number or boolean in a list or map.
func mapLeaves(raw any, change func(string) string) any {
	switch v := raw.(type) {
	case nil:
		return nil
	case []any:
		for i, item := range v {
			v[i] = mapLeaves(item, change)
		}
		return slices.DeleteFunc(v, func(item any) bool { return item == nil })
	case map[string]any:
		for name, item := range v {
			v[name] = mapLeaves(item, change)
		}
		maps.DeleteFunc(v, func(_ string, item any) bool { return item == nil })
		return v
	}
	return change(fmt.Sprint(raw))
}
