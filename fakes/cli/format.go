package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"text/template"
	"time"

	"github.com/docker/go-units"
)

func parseTemplate(text string) (*template.Template, error) {
	if text == "json" {
		text = "{{json .}}"
	}
	return template.New("").Funcs(template.FuncMap{
		"json": toJSON, "join": strings.Join, "split": strings.Split, "lower": strings.ToLower, "upper": strings.ToUpper,
		"title":    strings.Title, //nolint:staticcheck // The real command's function, flaws included.
		"truncate": func(text string, n int) string { return text[:min(n, len(text))] },
		"pad": func(text string, before, after int) string {
			if text == "" {
				return ""
			}
			return strings.Repeat(" ", before) + text + strings.Repeat(" ", after)
		},
	}).Parse(text)
}

func toJSON(value any) (string, error) {
	var out bytes.Buffer
	e := json.NewEncoder(&out)
	e.SetEscapeHTML(false)
	err := e.Encode(value)
	return strings.TrimSpace(out.String()), err
}

func (s *session) printIndented(value any) error {
	e := json.NewEncoder(s.Stdout)
	e.SetEscapeHTML(false)
	e.SetIndent("", "    ")
	return e.Encode(value)
}

// A listing prints one line per row, under a header if its format starts with "table".
type listing struct {
	template *template.Template
	table    bool
}

func newListing(format string) (listing, error) {
	format, table := strings.CutPrefix(format, "table")
	t, err := parseTemplate(unescape(strings.Trim(format, " ")))
	if err != nil {
		return listing{}, fmt.Errorf("failed to parse template: %w", err)
	}
	return listing{t, table}, nil
}

func unescape(format string) string {
	return strings.ReplaceAll(strings.ReplaceAll(format, `\t`, "\t"), `\n`, "\n")
}

func (l listing) print(w io.Writer, header any, rows []any) error {
	if l.table {
		rows = append([]any{header}, rows...)
	}
	var out bytes.Buffer
	for _, row := range rows {
		if err := l.template.Execute(&out, row); err != nil {
			return fmt.Errorf("failed to execute template: %w", err)
		}
		out.WriteByte('\n')
	}
	if !l.table {
		_, err := out.WriteTo(w)
		return err
	}
	table := tabwriter.NewWriter(w, 10, 1, 3, ' ', 0)
	if _, err := out.WriteTo(table); err != nil {
		return err
	}
	return table.Flush()
}

// A heading gives each column's title.
type heading map[string]string

func newHeading(columns string) heading {
	h := heading{}
	for column := range strings.SplitSeq(columns, ",") {
		field, title, ok := strings.Cut(column, "=")
		if !ok {
			title = strings.ToUpper(field)
		}
		h[field] = title
	}
	return h
}

// Label titles a column that shows one label.
func (heading) Label(name string) string {
	name = name[strings.LastIndexByte(name, '.')+1:]
	return strings.NewReplacer("-", " ", "_", " ").Replace(name)
}

func shortID(id string, whole bool) string {
	if whole {
		return id
	}
	id = strings.TrimPrefix(id, "sha256:")
	return id[:min(12, len(id))]
}

func ellipsis(text string, width int, whole bool) string {
	if runes := []rune(text); !whole && len(runes) > width {
		return string(runes[:width-1]) + "…"
	}
	return text
}

func ago(unix int64) string { return units.HumanDuration(time.Since(time.Unix(unix, 0))) + " ago" }
