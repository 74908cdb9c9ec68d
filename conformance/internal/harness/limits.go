package harness

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/dockerapi"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

// Discards says how a real engine fails to apply a limit to a container of the
// suite's own, as one without that cgroup controller does. It is "" if the limit applies.
func (h *Harness) Discards(ctx context.Context, limit string) (string, error) {
	if h.config.Daemon == nil {
		return "", nil
	}
	field, value := "NanoCpus", 500_000_000
	switch limit {
	case "memory":
		field, value = "Memory", 300<<20
	case "PID":
		field, value = "PidsLimit", 300
	}
	c, refusal := h.probe(ctx, map[string]any{field: value})
	if dockerapi.IsRefusal(refusal) {
		// An engine that starts nothing has a fault, which says nothing about the limit.
		if _, err := h.probe(ctx, map[string]any{}); err != nil {
			return "", err
		}
		// So has one that failed just once.
		if c, refusal = h.probe(ctx, map[string]any{field: value}); dockerapi.IsRefusal(refusal) {
			return "it refuses a container of the suite's own that has one", nil
		}
	}
	if refusal != nil || map[string]bool{"CPU": c.CPUs > 0, "memory": c.MemoryBytes > 0, "PID": c.PidsLimit > 0}[limit] {
		return "", refusal
	}
	return "it discards that of a container of the suite's own", nil
}

// probe starts a container that the implementation cannot see, describes it and removes it.
func (h *Harness) probe(ctx context.Context, host map[string]any) (c *spec.Container, err error) {
	host["NetworkMode"] = "none"
	id, err := h.Engine.Create(ctx, "", map[string]any{
		"Image": h.config.Image, "Entrypoint": []string{"bash"}, "Cmd": []string{"-c", ":"},
		"Labels": map[string]string{dockerapi.RunLabel: h.Run}, "NetworkDisabled": true, "HostConfig": host,
	})
	if err != nil {
		return nil, err
	}
	if err = h.Engine.Do(ctx, http.MethodPost, "/containers/"+id+"/start", nil, nil); err == nil {
		_, err = h.Engine.Wait(ctx, id)
	}
	if err == nil {
		if c, err = h.Inspect(ctx, id); c == nil && err == nil {
			err = fmt.Errorf("the probe %s has gone", short(id))
		}
	}
	return c, errors.Join(err, h.Engine.Remove(ctx, id))
}
