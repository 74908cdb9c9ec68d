package tap

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/docker/go-units"

	"github.com/hermes-conformance/hermes-conformance/spec"
)

type chosenTimes struct {
	spec.Times
	// replaces is the engine's own FinishedAt. Another value means a new exit.
	replaces string
}

// SetTimes chooses the times that a container shows until it next exits.
func (t *Tap) SetTimes(ctx context.Context, id string, times spec.Times) error {
	actual, err := t.finishedAt(ctx, id)
	if err == nil {
		t.update(id, func(c *owned) { c.times = &chosenTimes{times, actual} })
	}
	return err
}

func (t *Tap) finishedAt(ctx context.Context, id string) (string, error) {
	var inspection struct{ State struct{ FinishedAt string } }
	err := t.Engine.Do(ctx, http.MethodGet, "/containers/"+id+"/json", nil, &inspection)
	return inspection.State.FinishedAt, err
}

func applyInspectTimes(c owned, inspection map[string]any) {
	state := object(inspection["State"])
	if c.times == nil || state["FinishedAt"] != c.times.replaces {
		return
	}
	inspection["Created"] = c.times.Created.UTC().Format(time.RFC3339Nano)
	state["StartedAt"] = c.times.Started.UTC().Format(time.RFC3339Nano)
	state["FinishedAt"] = c.times.Finished
}

func (t *Tap) applyListTimes(c owned, summary map[string]any) {
	if c.times == nil {
		return
	}
	if actual, err := t.finishedAt(t.life, c.id); err != nil || actual != c.times.replaces {
		return
	}
	summary["Created"] = c.times.Created.Unix()
	up := "Up " + units.HumanDuration(time.Since(c.times.Started))
	switch summary["State"] {
	case "running":
		summary["Status"] = up
	case "paused":
		summary["Status"] = up + " (Paused)"
	case "exited":
		status, _, _ := strings.Cut(text(summary["Status"]), ")")
		status += ")"
		if finished, err := time.Parse(time.RFC3339Nano, c.times.Finished); err == nil && !finished.IsZero() {
			status += " " + units.HumanDuration(time.Since(finished)) + " ago"
		}
		summary["Status"] = status
	}
}
