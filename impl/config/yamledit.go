package config

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// edited returns the file's text with terminal.name set to value, which is one
// line of YAML, or removed if value is empty.
//
// Encoding a parsed file drops its blank lines and moves its comments, so the
// lines are spliced where the layout allows. Either result is read back, and
// must differ from the original in that key alone.
func (f *yamlFile) edited(name, value string) (string, error) {
	node, err := parseYAML(value)
	if err != nil {
		return "", fmt.Errorf("the value cannot be written as YAML: %w", err)
	}
	old, err := entry(f.terminal.value, name)
	if err != nil {
		return "", fmt.Errorf("%s: %w", f.path, err)
	}
	if old.key == nil && node == nil {
		return f.text, nil
	}
	if text := f.spliced(old, name, value); f.differsOnlyIn(text, name, node) {
		return text, nil
	}
	if text, err := f.reencoded(name, node); err == nil && f.differsOnlyIn(text, name, node) {
		return text, nil
	}
	return "", fmt.Errorf("%s: %s.%s is shared through a YAML anchor, so change it in an editor", f.path, section, name)
}

func (f *yamlFile) spliced(old pair, name, value string) string {
	lines := splitLines(f.text)
	added := name + ": " + value
	switch {
	case f.terminal.key == nil:
		return joinLines(append(lines, section+":", "  "+added))
	case isNull(f.terminal.value) || len(f.terminal.value.Content) == 0:
		first, end := f.extent(f.terminal, lines)
		if first < end {
			indent := indentOf(f.terminal.key)
			header := indent + section + ":" + trailingComment(f.terminal, lines[first])
			lines = slices.Replace(lines, first, end, header, indent+"  "+added)
		}
	case old.key == nil:
		_, end := f.extent(f.terminal, lines)
		lines = slices.Insert(lines, end, indentOf(f.terminal.value.Content[0])+added)
	default:
		first, end := f.extent(old, lines)
		var kept []string
		if value != "" && first < end {
			kept = append(kept, indentOf(old.key)+added+trailingComment(old, lines[first]))
		}
		for _, line := range lines[first:end] {
			if strings.HasPrefix(strings.TrimSpace(line), "#") {
				kept = append(kept, line)
			}
		}
		lines = slices.Replace(lines, first, end, kept...)
	}
	return joinLines(lines)
}

// extent returns the indexes of the lines that a top-level or terminal entry
// takes, without the blank lines and comments after it.
func (f *yamlFile) extent(p pair, lines []string) (first, end int) {
	end = len(lines)
	for sibling := range slices.Chunk(slices.Concat(f.root.Content, f.terminal.value.Content), 2) {
		if next := sibling[0]; next.Line > p.key.Line && next.Column <= p.key.Column {
			end = min(end, next.Line-1)
		}
	}
	first = min(p.key.Line-1, end)
	for ; end > first+1; end-- {
		if line := strings.TrimSpace(lines[end-1]); line != "" && line[0] != '#' && line != "..." {
			break
		}
	}
	return first, end
}

func indentOf(key *yaml.Node) string { return strings.Repeat(" ", key.Column-1) }

// trailingComment returns the comment on an entry's first line, with the
// spaces before it.
func trailingComment(p pair, line string) string {
	comment := strings.TrimSpace(cmp.Or(p.key.LineComment, p.value.LineComment))
	if comment == "" {
		return ""
	}
	if before, ok := strings.CutSuffix(strings.TrimRight(line, " \t"), comment); ok {
		return cmp.Or(before[len(strings.TrimRight(before, " \t")):], " ") + line[len(before):]
	}
	return " " + comment
}

// reencoded serves the layouts that cannot be spliced, such as a flow mapping.
func (f *yamlFile) reencoded(name string, value *yaml.Node) (string, error) {
	all, err := documents(f.text)
	if err != nil || len(all) == 0 {
		return "", err
	}
	root := all[0].Content[0]
	if isNull(root) {
		*root = yaml.Node{Kind: yaml.MappingNode}
	}
	terminal, _ := entry(root, section) // Parsing the file has checked it.
	if isNull(terminal.value) {
		terminal.value = &yaml.Node{Kind: yaml.MappingNode}
		put(root, section, terminal.value)
	}
	put(terminal.value, name, value)

	var b strings.Builder
	encoder := yaml.NewEncoder(&b)
	encoder.SetIndent(2)
	err = encoder.Encode(all[0])
	return b.String(), cmp.Or(err, encoder.Close())
}

// put sets an entry of a mapping, or removes it if value is nil.
func put(mapping *yaml.Node, name string, value *yaml.Node) {
	for i := 0; i < len(mapping.Content); i += 2 {
		switch {
		case mapping.Content[i].Value != name:
			continue
		case value == nil:
			mapping.Content = slices.Delete(mapping.Content, i, i+2)
		default:
			mapping.Content[i+1] = value
		}
		return
	}
	if value != nil {
		mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: name}, value)
	}
}

func (f *yamlFile) differsOnlyIn(text, name string, value *yaml.Node) bool {
	after, err := parseConfig(textFile{text: text})
	if err != nil {
		return false
	}
	want := f.meaning()
	terminal := want[section].(map[string]any)
	if delete(terminal, name); value != nil {
		terminal[name], _ = plain(value)
	}
	return reflect.DeepEqual(want, after.meaning())
}

// meaning is the file's data, in which the terminal section is always a map.
func (f *yamlFile) meaning() map[string]any {
	root, _ := plain(f.root)
	data, ok := root.(map[string]any)
	if !ok {
		data = map[string]any{}
	}
	if data[section] == nil {
		data[section] = map[string]any{}
	}
	return data
}
