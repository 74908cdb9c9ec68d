package harness

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/dockerapi"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

// podmanStopped is the state between a container's exit and Podman's cleanup after it.
const podmanStopped = "stopped"

// fromPodman puts what Podman says of a container into Docker's terms.
func (h *Harness) fromPodman(ctx context.Context, c *spec.Container) (*spec.Container, error) {
	// The Docker API gives capabilities only as differences from defaults that it does not tell.
	var native struct{ BoundingCaps []string }
	err := h.Engine.Do(ctx, http.MethodGet, "/v4.0.0/libpod/containers/"+c.ID+"/json", nil, &native)
	if dockerapi.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("inspecting %s: %w", short(c.ID), err)
	}
	c.CapDrop, c.CapAdd = []string{"ALL"}, native.BoundingCaps

	c.Image = strings.TrimPrefix(strings.TrimPrefix(c.Image, "localhost/"), "docker.io/library/")
	switch c.State {
	case podmanStopped:
		c.State = "exited"
	case "stopping":
		c.State = "running"
	case "initialized":
		c.State = "created"
	}
	return c, nil
}

// awaitCleanup keeps the implementation from meeting a container that a check
// takes to have exited long ago in a state that lasts a moment.
func (h *Harness) awaitCleanup(ctx context.Context, id string) error {
	const poll = 20 * time.Millisecond
	for {
		var i inspection
		err := h.Engine.Do(ctx, http.MethodGet, "/containers/"+id+"/json", nil, &i)
		if dockerapi.IsNotFound(err) {
			return nil
		}
		if err != nil || i.State.Status != podmanStopped {
			return err
		}
		time.Sleep(poll)
	}
}
