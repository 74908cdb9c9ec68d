package config

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"
)

// Hermes reads YAML with PyYAML, which takes a few things that our parser does
// not. They pass through it as code points that Unicode keeps for a program's own use.
const (
	badBytes        = "\uFDD0"
	maskedBackslash = "\uFDD1"
)

var refused = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^%YAML 1\.2|\\\\|\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}`)
})

// mask hides bytes that are not UTF-8, the directive of YAML 1.2, and the
// surrogate pairs in which JSON writes an emoji. Lines stay where they are.
func mask(text string) string {
	if text = strings.ToValidUTF8(text, badBytes); !strings.Contains(text, `\u`) && !strings.Contains(text, "%YAML") {
		return text
	}
	hide := strings.NewReplacer(`\u`, maskedBackslash+"u", "1.2", "1.1")
	return refused().ReplaceAllStringFunc(text, hide.Replace)
}

// unmask gives a surrogate pair its meaning, which only the parsed style tells.
func unmask(n *yaml.Node) {
	if n.Style&yaml.DoubleQuotedStyle != 0 && strings.Contains(n.Value, maskedBackslash) {
		_ = json.Unmarshal([]byte(strings.ReplaceAll(asJSON(n.Value), maskedBackslash, `\`)), &n.Value) // mask has checked the escapes.
	}
	for _, text := range []*string{&n.Value, &n.HeadComment, &n.LineComment, &n.FootComment} {
		*text = strings.ReplaceAll(*text, maskedBackslash, `\`)
	}
	for _, child := range n.Content {
		unmask(child)
	}
}

// decimal reads a bare integer as YAML 1.1 does, where 010 is 8 and 1:30 is 90.
// It returns any other text as it is.
func decimal(s string) string {
	parts, base, total := strings.Split(strings.ReplaceAll(s, "_", ""), ":"), 0, int64(0)
	if len(parts) > 1 {
		base = 10
	}
	for _, part := range parts {
		n, err := strconv.ParseInt(part, base, 32)
		if total = total*60 + n; err != nil || n < 0 || total > maxNumber {
			return s
		}
	}
	return strconv.FormatInt(total, 10)
}
