package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/userfile"
)

// Encode writes the JSON form. It adds the causes, the exit status and the claims,
// for scripts; Read ignores those and works them out again.
func (r *Report) Encode(w io.Writer) error {
	out := struct {
		Format        int     `json:"format"`
		Causes        []Cause `json:"causes"`
		KnownFailures int     `json:"known_failures"`
		Blind         int     `json:"blind"`
		Report
		ExitStatus      int                 `json:"exit_status"`
		Claims          map[string]string   `json:"claims"`
		ClaimedFeatures map[string][]string `json:"claimed_features,omitempty"`
		Standings       map[string]Standing `json:"standings"`
	}{Format, r.Causes(), r.Counts()[KnownFailure], r.Blind(), *r, r.ExitStatus(), r.Claims(), map[string][]string{}, map[string]Standing{}}
	for _, area := range r.Areas() {
		if area.Claim != "" && len(area.Standing.Features) > 0 {
			out.ClaimedFeatures[area.Name] = area.Standing.Features
		}
		if area.Standing.Passed > 0 {
			out.Standings[area.Name] = area.Standing
		}
	}
	out.Checks = append([]Check{}, r.Checks...)
	out.Implementation.Areas = append([]string{}, r.Implementation.Areas...)
	if out.Suite.Catalogue == nil {
		out.Suite.Catalogue = map[string]map[string]int{}
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(out)
}

// Read opens a JSON report. It ignores fields that it does not know.
func Read(path string) (*Report, error) {
	text, err := userfile.Read(path, 256)
	if err != nil {
		return nil, err
	}
	r, err := decode(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

func decode(text string) (*Report, error) {
	var r Report
	// A newer format may not fit the fields, and is the better explanation.
	switch err := json.Unmarshal([]byte(text), &r); {
	case r.Format > Format:
		return nil, fmt.Errorf("the report has format %d, and this release reads format %d; upgrade hermes-conformance", r.Format, Format)
	case err != nil:
		return nil, fmt.Errorf("not a report from --json, saved as UTF-8: %w", err)
	case r.Format < 1 || r.Checks == nil:
		return nil, errors.New(`not a report from --json: it lacks "format" or "checks"`)
	}
	// Bad bytes matter only if they reached a field.
	if err := userfile.CheckText(text, 1); err != nil && userfile.CheckText(fmt.Sprint(r), 1) != nil {
		return nil, err
	}
	return &r, r.validate()
}

func (r *Report) validate() error {
	if s := r.Selection.Shard; s != nil && (s.Index < 1 || s.Index > s.Count) {
		return fmt.Errorf("there is no shard %d/%d", s.Index, s.Count)
	}
	seen := map[string]bool{}
	for i, c := range r.Checks {
		switch {
		case c.ID == "":
			return fmt.Errorf("check %d has no id", i+1)
		case seen[c.ID]:
			return fmt.Errorf("check %q appears twice", c.ID)
		case !slices.Contains(Outcomes(), c.Outcome):
			return fmt.Errorf("check %q has the unknown outcome %q", c.ID, c.Outcome)
		}
		seen[c.ID] = true
	}
	return nil
}
