package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// maxExpanded bounds a document, in nodes plus bytes, with its aliases written out.
const maxExpanded = 4 * maxFileSize

// parseYAML returns the root of the one document in text, or nil if it is empty.
func parseYAML(text string) (*yaml.Node, error) {
	all, err := documents(text)
	if err != nil {
		return nil, syntaxError(text, err)
	}
	all = slices.DeleteFunc(all, func(document *yaml.Node) bool { return isNull(document.Content[0]) })
	switch {
	case len(all) == 0:
		return nil, nil
	case len(all) > 1:
		return nil, fmt.Errorf("line %d: a second document starts here; remove the ---", all[1].Line)
	case expandedSize(all[0], map[*yaml.Node]int{}) > maxExpanded:
		return nil, errors.New("its aliases expand to more than 4 MiB")
	}
	return all[0].Content[0], nil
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
		case strings.Contains(message, "control characters") && strings.ContainsFunc(line, isUnprintable):
			return fmt.Errorf("line %d: remove the control character", i+1)
		case aboutTabs && strings.HasPrefix(code, "\t"):
			return fmt.Errorf("line %d: a tab indents this line; YAML needs spaces", i+1)
		case strings.HasPrefix(strings.TrimPrefix(code, "-"), "\u00A0"), strings.Contains(code, ":\u00A0"):
			return fmt.Errorf("line %d: a no-break space stands where YAML needs a plain one", i+1)
		}
	}
	if at, ok := errors.AsType[*yaml.LoadError](err); ok && 0 < at.ContextMark.Line && at.ContextMark.Line < at.Mark.Line {
		message += fmt.Sprintf(", in what begins on line %d", at.ContextMark.Line)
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

// pair is one entry of a mapping.
type pair struct{ key, value *yaml.Node }

// pairs lists a mapping's own entries, then those that << adds to them.
func pairs(mapping *yaml.Node) []pair {
	var own, merged []pair
	for entry := range slices.Chunk(mapping.Content, 2) {
		name, value := target(entry[0]), target(entry[1])
		if name.ShortTag() != "!!merge" {
			own = append(own, pair{name, value})
			continue
		}
		sources := []*yaml.Node{value}
		if value.Kind == yaml.SequenceNode {
			sources = value.Content
		}
		for _, source := range slices.Backward(sources) { // A later << wins, and in its list an earlier source.
			if target(source).Kind == yaml.MappingNode {
				merged = append(merged, pairs(target(source))...)
			}
		}
	}
	seen := map[string]bool{}
	for _, p := range own {
		seen[p.key.Value] = true
	}
	for _, p := range slices.Backward(merged) {
		if !seen[p.key.Value] {
			seen[p.key.Value] = true
			own = append(own, p)
		}
	}
	return own
}

// entry finds a name in a mapping. The pair is zero if it is absent.
func entry(mapping *yaml.Node, name string) (pair, error) {
	var found pair
	if isNull(mapping) {
		return found, nil
	}
	for _, p := range pairs(mapping) {
		if p.key.Value != name {
			continue
		}
		if found.key != nil {
			return found, repeated(found, p)
		}
		found = p
	}
	return found, nil
}

func repeated(first, second pair) error {
	return fmt.Errorf("line %d: %s is already on line %d; keep one of them", second.key.Line, quote(second.key.Value), first.key.Line)
}

// plain turns a node into a raw value. Scalars stay as they were written, so
// that 1.10 and 007 reach the container unchanged. The value is whole even with
// an error, for the sections that are not ours to judge.
func plain(n *yaml.Node) (_ any, first error) {
	if isNull(n) {
		return nil, nil
	}
	child := func(n *yaml.Node) any {
		value, err := plain(n)
		first = cmp.Or(first, err)
		return value
	}
	switch n = target(n); {
	case n.Kind == yaml.SequenceNode:
		items := []any{}
		for _, item := range n.Content {
			items = append(items, child(item))
		}
		return items, first
	case n.Kind == yaml.MappingNode:
		items, seen := map[string]any{}, map[string]pair{}
		for _, p := range pairs(n) {
			if earlier, ok := seen[p.key.Value]; ok && first == nil {
				first = repeated(earlier, p)
			}
			seen[p.key.Value], items[p.key.Value] = p, child(p.value)
		}
		return items, first
	case !strings.HasPrefix(n.ShortTag(), "!!"):
		first = fmt.Errorf("line %d: a value that starts with ! needs quotes", n.Line)
	case strings.Contains(n.Value, badBytes):
		first = fmt.Errorf("line %d: %w", n.Line, errNotUTF8)
	}
	return n.Value, first
}
