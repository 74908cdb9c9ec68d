package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/hermes-conformance/hermes-conformance/fakes/internal/api"
)

// podmanEntry is a container in the JSON form of Podman's ps.
type podmanEntry struct {
	AutoRemove bool
	Command    []string
	Created    int64
	CreatedAt  string
	Exited     bool
	ExitedAt   int64
	ExitCode   int
	ID         string `json:"Id"`
	Image      string
	ImageID    string
	Labels     map[string]string
	Names      []string
	StartedAt  int64
	State      string
	Status     string
}

// podmanRow is what a template sees: State is prose, and there is no Label function.
type podmanRow struct {
	podmanEntry
	Command, CreatedAt, ID, Names, Ports, RunningFor, State string
}

func (s *session) podmanPS(ctx context.Context, list call, o *listOptions) error {
	l, err := o.listing(psTable)
	if err != nil {
		return err
	}
	var containers []api.Summary
	if err := s.do(ctx, list, &containers); err != nil {
		return err
	}
	asJSON := slices.Contains([]string{"json", "{{json.}}", "{{json}}"}, strings.ReplaceAll(o.format, " ", ""))
	detailed := asJSON || slices.ContainsFunc([]string{".Exit", ".StartedAt", ".AutoRemove"}, func(field string) bool {
		return strings.Contains(o.format, field)
	})
	showPaused := o.all || list.query.Has("limit") || o.filters["status"] != nil
	entries, rows := []podmanEntry{}, []any{}
	for _, c := range slices.Backward(containers) {
		if c.State == "paused" && !showPaused {
			continue
		}
		e := newPodmanEntry(c)
		if detailed {
			if err := s.addDetails(ctx, &e); notFound(err) {
				continue
			} else if err != nil {
				return err
			}
		}
		entries = append(entries, e)
		rows = append(rows, podmanRow{
			podmanEntry: e, ID: shortID(c.ID, o.whole), Names: strings.Join(e.Names, ","), State: e.Status,
			Command: c.Command, CreatedAt: time.Unix(c.Created, 0).String(), RunningFor: e.CreatedAt,
		})
	}
	if asJSON {
		return s.printIndented(entries)
	}
	return l.print(s.Stdout, newHeading(psColumns), rows)
}

func newPodmanEntry(c api.Summary) podmanEntry {
	e := podmanEntry{
		ID: c.ID, Names: names(c), Image: c.Image, ImageID: strings.TrimPrefix(c.ImageID, "sha256:"), Labels: c.Labels,
		Created: c.Created, CreatedAt: ago(c.Created), State: c.State, Status: c.Status, Exited: c.State == "exited",
	}
	switch c.State {
	case "running":
		e.Status += " ago"
	case "paused":
		e.Status = "Paused"
	}
	return e
}

// addDetails fetches what Podman lists and Docker's listing lacks.
func (s *session) addDetails(ctx context.Context, e *podmanEntry) error {
	var c struct {
		HostConfig struct{ AutoRemove bool }
		Config     api.Config
		State      struct {
			ExitCode              int
			StartedAt, FinishedAt string
		}
	}
	err := s.do(ctx, get(containerPath(e.ID, "/json"), nil), &c)
	// A value that is no date becomes the zero time, which Podman gives for "never".
	started, _ := time.Parse(time.RFC3339Nano, c.State.StartedAt)
	finished, _ := time.Parse(time.RFC3339Nano, c.State.FinishedAt)
	e.StartedAt, e.ExitedAt, e.ExitCode = started.Unix(), finished.Unix(), c.State.ExitCode
	e.Command, e.AutoRemove = c.Config.Cmd, c.HostConfig.AutoRemove
	return err
}
