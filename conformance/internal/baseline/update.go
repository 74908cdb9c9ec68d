package baseline

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/userfile"
)

const header = `# Known failures, for "hermes-conformance run --baseline".
# Put each reason in your own words. "hermes-conformance baseline" keeps reasons and comments.`

// New returns an empty baseline that Update will write to path.
func New(path string) *File {
	root := &yaml.Node{Kind: yaml.MappingNode}
	return &File{path: path, document: &yaml.Node{Kind: yaml.DocumentNode, HeadComment: header, Content: []*yaml.Node{root}}}
}

// Update makes the baseline agree with a report, writes it, and tells log of
// each change. Entries for checks that did not run stay. A file that already
// agrees is not touched.
func (f *File) Update(r *report.Report, allCheckIDs []string, log io.Writer) error {
	if err := checkUsable(r); err != nil {
		return err
	}
	changes := f.removeEntries(r, knownIDs(r, allCheckIDs))
	removed, kept := len(changes), len(f.entries)
	changes = append(changes, f.recordFailures(r)...)
	total := fmt.Sprintf("Known failures in %s: %d (%d added, %d removed).\n", f.path, len(f.entries), len(f.entries)-kept, removed)
	dropped, added := f.droppedAreas(r, allCheckIDs), without(r.Implementation.Areas, f.areas)
	for _, area := range dropped {
		changes = append(changes, fmt.Sprintf("removed  the area %q: it is no longer declared\n", area))
	}
	if revision := cmp.Or(r.Selection.Revision, r.Suite.Revision); len(changes)+len(added) > 0 || f.revision < revision {
		f.areas, f.revision = append(without(f.areas, dropped), added...), max(f.revision, revision)
		if err := f.write(); err != nil {
			return err
		}
	}
	_, err := io.WriteString(log, strings.Join(changes, "")+total)
	return err
}

func checkUsable(r *report.Report) error {
	counts := r.Counts()
	if i := slices.IndexFunc(r.Checks, func(c report.Check) bool { return c.Outcome == report.Error }); i >= 0 {
		return fmt.Errorf("an error cannot be baselined, and the report has %d, first in %q; fix or --skip those checks and run again",
			counts[report.Error], r.Checks[i].ID)
	}
	if counts.Passed()+counts.Failed() == 0 {
		return errors.New("no check in the report passed or failed, so it says nothing about known failures")
	}
	return nil
}

func without(list, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(s string) bool { return slices.Contains(unwanted, s) })
}

// removeEntries hands the comment above a removed entry to the next one, since
// it may head a group. It describes each removal.
func (f *File) removeEntries(r *report.Report, known []string) (changes []string) {
	passed := map[string]bool{}
	for _, c := range r.Checks {
		passed[c.ID] = c.WithoutBaseline().Outcome == report.Pass
	}
	var kept []entry
	orphaned := ""
	for _, e := range f.entries {
		switch {
		case !isKnown(e.id, known):
			changes = append(changes, fmt.Sprintf("removed  %q: it matches no check\n", e.id))
		case passed[e.id] && !e.flaky:
			changes = append(changes, fmt.Sprintf("removed  %q: it passes now\n", e.id))
		default:
			e.node.HeadComment, orphaned = joinComments(orphaned, e.node.HeadComment), ""
			kept = append(kept, e)
			continue
		}
		orphaned = joinComments(orphaned, e.node.HeadComment, footComments(e.node))
	}
	f.entries, f.document.FootComment = kept, joinComments(orphaned, f.document.FootComment)
	return changes
}

func footComments(n *yaml.Node) (comments string) {
	for _, child := range n.Content {
		comments = joinComments(comments, footComments(child))
	}
	return joinComments(comments, n.FootComment)
}

func joinComments(comments ...string) string {
	return strings.Join(slices.DeleteFunc(comments, func(s string) bool { return s == "" }), "\n")
}

// recordFailures lists each failure with its stage, and describes each change.
func (f *File) recordFailures(r *report.Report) (changes []string) {
	failures := slices.DeleteFunc(slices.Clone(r.Checks), func(c report.Check) bool { return !failed(c.WithoutBaseline().Outcome) })
	for _, cause := range r.CausesOf(failures) {
		for _, c := range cause.Checks {
			stage, i := c.Reached(), slices.IndexFunc(f.entries, func(e entry) bool { return e.id == c.ID })
			switch {
			case i < 0:
				i = f.addEntry(c.ID)
				changes = append(changes, fmt.Sprintf("added    %q\n", c.ID))
			case stage == "" || stage == f.entries[i].stage, f.entries[i].flaky && f.entries[i].stage.Before(stage):
				continue
			default:
				changes = append(changes, fmt.Sprintf("updated  %q: it fails at its %s\n", c.ID, stage))
			}
			f.entries[i].describe(cause.Summary, stage)
		}
	}
	return changes
}

// describe sets the stage, and offers the cause where there is no reason. An entry
// that is an id alone becomes a mapping, with the same comments.
func (e *entry) describe(cause string, stage report.Stage) {
	if id := e.node; id.Kind != yaml.MappingNode {
		e.node = &yaml.Node{Kind: yaml.MappingNode, HeadComment: id.HeadComment, FootComment: id.FootComment, Content: []*yaml.Node{text(keyID), text(e.id)}}
		e.node.Content[1].LineComment = id.LineComment
	}
	if e.reason == "" {
		put(e.node, keyReason, *text(cause))
	}
	if e.stage = stage; stage != "" {
		put(e.node, keyStage, *text(string(stage)))
	}
}

// addEntry puts a new entry after the nearest id that sorts before it, which
// keeps a sorted file sorted and spreads out the edits of parallel branches.
func (f *File) addEntry(id string) int {
	at, before := 0, ""
	for i, e := range f.entries {
		if before < e.id && e.id < id {
			at, before = i+1, e.id
		}
	}
	f.entries = slices.Insert(f.entries, at, entry{id: id, node: text(id)})
	return at
}

func text(s string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: s} }

func (f *File) write() error {
	if err := userfile.CheckText(f.source, 1); err != nil {
		return fmt.Errorf("%s is unchanged: %w", f.path, err)
	}
	root := f.document.Content[0]
	root.Style = 0
	format := 1
	if slices.ContainsFunc(f.entries, func(e entry) bool { return e.stage != "" }) {
		format = Format
	}
	put(root, keyFormat, yaml.Node{Kind: yaml.ScalarNode, Value: strconv.Itoa(format)})
	put(root, keyRevision, yaml.Node{Kind: yaml.ScalarNode, Value: strconv.Itoa(f.revision)})
	put(root, keyAreas, f.areaList(root))
	entries := yaml.Node{Kind: yaml.SequenceNode}
	for _, e := range f.entries {
		entries.Content = append(entries.Content, e.node)
	}
	put(root, keyEntries, entries)
	adoptAnchors(root, map[*yaml.Node]bool{})

	var b bytes.Buffer
	encoder := yaml.NewEncoder(&b)
	encoder.SetIndent(2)
	if err := cmp.Or(encoder.Encode(f.document), encoder.Close()); err != nil {
		return fmt.Errorf("writing %s: %w", f.path, err)
	}
	data := b.Bytes()
	if f.crlf {
		data = bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
	}
	if _, err := parse(f.path, string(data)); err != nil {
		return fmt.Errorf("%s is unchanged, because its update would not be readable: %w", f.path, err)
	}
	return userfile.Write(f.path, data)
}

// areaList reuses the old list's nodes, which may have comments.
func (f *File) areaList(root *yaml.Node) yaml.Node {
	list := yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	if old := valueOf(root, keyAreas); old != nil && old.Kind == yaml.SequenceNode {
		list.Style = old.Style
	}
	nodes := new(values).list(root, keyAreas)
	for _, area := range f.areas {
		node := text(area)
		if i := slices.IndexFunc(nodes, func(n *yaml.Node) bool { return n.Value == area }); i >= 0 {
			node = nodes[i]
		}
		list.Content = append(list.Content, node)
	}
	return list
}

// put sets a key's value and keeps its comments. The entries stay last.
func put(mapping *yaml.Node, key string, value yaml.Node) {
	at := len(mapping.Content)
	for i := 0; i < len(mapping.Content); i += 2 {
		name, old := mapping.Content[i], mapping.Content[i+1]
		if name.Value == keyEntries {
			at = i
		}
		if name.Value != key {
			continue
		}
		value.HeadComment, value.FootComment = old.HeadComment, old.FootComment
		comment := cmp.Or(name.LineComment, old.LineComment)
		// The encoder finds a block list's comment on the key, and others on the value.
		if name.LineComment = ""; value.Style == 0 && len(value.Content) > 0 {
			name.LineComment = comment
		} else {
			value.LineComment = comment
		}
		mapping.Content[i+1] = &value
		return
	}
	mapping.Content = slices.Insert(mapping.Content, at, text(key), &value)
}

// adoptAnchors moves a shared value whose entry was removed to its first alias.
func adoptAnchors(n *yaml.Node, defined map[*yaml.Node]bool) {
	for i, child := range n.Content {
		if child.Kind == yaml.AliasNode && !defined[child.Alias] {
			child.Alias.LineComment = child.LineComment
			child = child.Alias
			n.Content[i] = child
		}
		defined[child] = true
		adoptAnchors(child, defined)
	}
}
