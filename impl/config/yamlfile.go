package config

import (
	"fmt"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"
)

// yamlFile is a parsed config.yaml.
type yamlFile struct {
	textFile
	root     *yaml.Node // nil for an empty file
	terminal pair       // zero without the section
}

func readYAML(path string) (*yamlFile, error) {
	file, err := readText(path)
	if err != nil {
		return nil, err
	}
	f, err := parseConfig(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

func parseConfig(file textFile) (*yamlFile, error) {
	root, err := parseYAML(file.text)
	if err != nil || root == nil {
		return &yamlFile{textFile: file}, err
	}
	if root.Kind != yaml.MappingNode {
		return nil, fmt.Errorf("line %d: expected sections such as \"terminal:\"", root.Line)
	}
	terminal, err := entry(root, section)
	if err != nil {
		return nil, err
	}
	if !isNull(terminal.value) && terminal.value.Kind != yaml.MappingNode {
		return nil, fmt.Errorf("line %d: expected \"key: value\" lines under \"terminal:\"", terminal.value.Line)
	}
	// YAML takes a pasted no-break space for part of a top-level name, which
	// would silently empty the section above it. In a legacy encoding it is a bad byte.
	for _, p := range pairs(root) {
		if strings.HasPrefix(p.key.Value, badBytes) {
			return nil, fmt.Errorf("line %d: %w", p.key.Line, errNotUTF8)
		}
		if p.key.Style == 0 && strings.TrimLeftFunc(p.key.Value, unicode.IsSpace) != p.key.Value {
			return nil, fmt.Errorf("line %d: a no-break space indents this line; YAML needs plain spaces", p.key.Line)
		}
	}
	return &yamlFile{textFile: file, root: root, terminal: terminal}, nil
}

func (f *yamlFile) find(k key, dot *dotenvFile) candidate {
	p, err := entry(f.terminal.value, k.name)
	if p.key == nil && k.alias != "" {
		p, err = entry(f.terminal.value, k.alias)
	}
	if p.key == nil {
		return candidate{}
	}
	found := candidate{source: Source{File: f.path, Line: p.key.Line}, err: err}
	if found.err == nil {
		found.raw, found.err = plain(p.value)
	}
	if s, ok := found.raw.(string); ok && p.value.Style == 0 && (k.field.kind == "integer" || k.field.kind == "number") {
		found.raw = decimal(s)
	}
	if found.err == nil {
		found.raw, found.err = substitute(k, found.raw, dot)
	}
	return found
}

// warnings name the keys that look like ours but are misspelt, misplaced
// or unknown. All others belong to Hermes.
func (f *yamlFile) warnings() []string {
	var warnings []string
	if f.root == nil {
		return warnings
	}
	for _, p := range pairs(f.root) {
		name := p.key.Value
		if name != section && isNear(strings.ToLower(name), section) {
			warnings = append(warnings, ignored(f.at(p.key.Line), name, section))
		} else if k, err := new(Config).findKey(name); err == nil {
			warnings = append(warnings, ignored(f.at(p.key.Line), name, k.name+", indented under terminal:"))
		} else if isAboutSandbox(name) {
			warnings = append(warnings, unknown(f.at(p.key.Line), name))
		}
	}
	if isNull(f.terminal.value) {
		return warnings
	}
	for _, p := range pairs(f.terminal.value) {
		if k, ok := nearKey(strings.TrimPrefix(p.key.Value, section+".")); ok && k.name != p.key.Value {
			warnings = append(warnings, ignored(f.at(p.key.Line), p.key.Value, k.name))
		} else if !ok && isAboutSandbox(p.key.Value) {
			warnings = append(warnings, unknown(f.at(p.key.Line), p.key.Value))
		}
	}
	return warnings
}
