package config

import (
	"encoding/json"
	"errors"
	"io"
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

// maxMends bounds how often a file is parsed. Past it, the parser's error stands.
const maxMends = 20

// documents parses text as PyYAML would.
func documents(text string) ([]*yaml.Node, error) {
	text = mask(text)
	for mends := 0; ; mends++ {
		all, err := decodeAll(text)
		mended := mend(text, err)
		if mended == text || mends == maxMends {
			return all, err
		}
		text = mended
	}
}

func decodeAll(text string) (all []*yaml.Node, _ error) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		document := new(yaml.Node)
		if err := decoder.Decode(document); errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return nil, err
		}
		unmask(document)
		all = append(all, document)
	}
}

// mend respells what only the parser can find: a comment with no space before
// it, as in "x"#why, and a lone dash in brackets, as in [cat, -].
func mend(text string, err error) string {
	at, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return text
	}
	runes := []rune(text)
	before := string(runes[:min(at.Mark.Index, len(runes))])
	switch rest := text[len(before):]; {
	case strings.HasPrefix(rest, "#") && strings.Contains(at.Message, "without preceding whitespace"):
		return before + " " + rest
	case strings.HasPrefix(rest, "-") && strings.Contains(at.Message, "cannot start any token"):
		return before + "'-'" + rest[1:]
	}
	return text
}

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
