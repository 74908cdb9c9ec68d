package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/docker/cli/cli/command/formatter"
	"github.com/docker/go-units"
	"github.com/moby/moby/api/types/container"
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
	formatter.SubContext `json:"-"`
	podmanEntry
	Command, CreatedAt, ID, Names, Ports, RunningFor, State string
}

func (s *session) podmanPS(ctx context.Context, list call, o *listOptions) error {
	var containers []container.Summary
	if err := s.do(ctx, list, &containers); err != nil {
		return err
	}
	asJSON := slices.Contains([]string{"json", "{{json.}}", "{{json}}"}, strings.ReplaceAll(o.format, " ", ""))
	detailed := asJSON || slices.ContainsFunc([]string{".Exit", ".StartedAt", ".AutoRemove"}, func(field string) bool {
		return strings.Contains(o.format, field)
	})
	showPaused := o.all || list.query.Has("limit") || o.filters.Value()["status"] != nil
	entries, rows := []podmanEntry{}, []podmanRow{}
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
		if !o.whole {
			c.ID = formatter.TruncateID(c.ID)
		}
		entries = append(entries, e)
		rows = append(rows, podmanRow{
			podmanEntry: e, ID: c.ID, Names: strings.Join(e.Names, ","), State: e.Status,
			Command: c.Command, CreatedAt: time.Unix(c.Created, 0).String(), RunningFor: e.CreatedAt,
		})
	}
	if asJSON {
		return s.printJSON(entries, "    ")
	}
	listing := s.listing(formatter.NewContainerFormat(o.format, o.quiet && o.format == "", false), o)
	return listing.Write(formatter.NewContainerContext(), func(write func(formatter.SubContext) error) (err error) {
		for _, row := range rows {
			err = cmp.Or(err, write(row))
		}
		return err
	})
}

func newPodmanEntry(c container.Summary) podmanEntry {
	e := podmanEntry{
		ID: c.ID, Names: formatter.StripNamePrefix(c.Names), Image: c.Image, ImageID: strings.TrimPrefix(c.ImageID, "sha256:"), Labels: c.Labels,
		Created: c.Created, CreatedAt: units.HumanDuration(time.Since(time.Unix(c.Created, 0))) + " ago",
		State: string(c.State), Status: c.Status, Exited: c.State == "exited",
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
		Config     container.Config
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
