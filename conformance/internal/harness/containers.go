package harness

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/docker/go-units"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/dockerapi"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

// Plant makes a container that the journal does not show.
func (h *Harness) Plant(ctx context.Context, p spec.Plant) (string, error) {
	id, err := h.Engine.Create(ctx, h.Name(p.Name), map[string]any{
		"Image": h.config.Image, "Entrypoint": []string{"sleep"}, "Cmd": []string{"infinity"},
		"Labels": h.Mark(p.Labels), "NetworkDisabled": true,
		"HostConfig": map[string]any{"Init": true, "NetworkMode": "none"},
	})
	h.note(suite, "plant %s %s", short(id), describeLabels(p.Labels))
	return id, err
}

// Act starts, kills, pauses or removes a container, and waits for the effect.
func (h *Harness) Act(ctx context.Context, verb spec.Verb, id string) error {
	h.note(suite, "%s %s", verb, short(id))
	if verb == spec.Remove {
		return h.Engine.Remove(ctx, id)
	}
	err := h.Engine.Do(ctx, http.MethodPost, "/containers/"+id+"/"+string(verb), nil, nil)
	if err == nil && verb == spec.Kill {
		_, err = h.Engine.Wait(ctx, id)
	}
	if err == nil && verb == spec.Kill && h.config.Podman {
		err = h.awaitCleanup(ctx, id)
	}
	return err
}

// SetTimes chooses the times that the implementation is told.
func (h *Harness) SetTimes(ctx context.Context, id string, t spec.Times) error {
	h.note(suite, "set FinishedAt of %s to %q", short(id), t.Finished)
	return h.Tap.SetTimes(ctx, id, t)
}

// Inject makes the implementation's matching calls go wrong.
func (h *Harness) Inject(f spec.Fault) spec.Trap {
	effect := "fail"
	if f.Hold {
		effect = "hang"
	} else if f.Delay > 0 {
		effect = "take " + f.Delay.String()
	}
	h.note(suite, "make each %s %s", strings.TrimSpace(string(f.Verb)+" "+short(f.Container)), effect)
	return h.Tap.Inject(f)
}

// Inspect returns the engine's own state of a container, or nil if it is gone.
func (h *Harness) Inspect(ctx context.Context, id string) (*spec.Container, error) {
	var raw json.RawMessage
	err := h.Engine.Do(ctx, http.MethodGet, "/containers/"+id+"/json", nil, &raw)
	if dockerapi.IsNotFound(err) {
		return nil, nil
	}
	var i inspection
	if err == nil {
		err = json.Unmarshal(raw, &i)
	}
	if err != nil {
		return nil, fmt.Errorf("inspecting %s: %w", short(id), err)
	}
	c := i.container()
	c.Name, c.Config = strings.TrimPrefix(i.Name, "/"+h.Name("")), string(raw)
	c.Network = h.Network(i.ID, c.Network)
	if h.config.Podman {
		return h.fromPodman(ctx, c)
	}
	return c, nil
}

type inspection struct {
	ID, Name string
	State    struct{ Status string }
	Config   struct {
		Image, User, WorkingDir string
		Labels                  map[string]string
		Env                     []string
	}
	HostConfig struct {
		CapAdd, CapDrop, SecurityOpt, ExtraHosts                  []string
		Privileged, Init, AutoRemove                              bool
		NetworkMode                                               string
		RestartPolicy                                             struct{ Name string }
		NanoCpus, CPUQuota, CPUPeriod, Memory, PidsLimit, ShmSize int64
		StorageOpt, Tmpfs                                         map[string]string
		Mounts                                                    []tmpfsRequest
		DeviceRequests                                            []struct{ Capabilities [][]string }
	}
	Mounts []struct {
		Type, Source, Destination string
		RW                        bool
	}
}

// container reduces the ways in which the API can say a thing to one.
func (i inspection) container() *spec.Container {
	const defaultPeriod = 100_000
	host := i.HostConfig
	c := &spec.Container{
		ID: i.ID, State: i.State.Status, Labels: i.Config.Labels,
		Image: i.Config.Image, User: i.Config.User, WorkingDir: i.Config.WorkingDir,
		CapAdd: host.CapAdd, CapDrop: host.CapDrop, SecurityOpt: host.SecurityOpt, ExtraHosts: host.ExtraHosts,
		Privileged: host.Privileged, Init: host.Init, AutoRemove: host.AutoRemove,
		RestartPolicy: host.RestartPolicy.Name, Network: host.NetworkMode,
		CPUs: float64(host.NanoCpus) / 1e9, MemoryBytes: host.Memory, PidsLimit: host.PidsLimit, ShmBytes: host.ShmSize,
		Mounts: map[string]spec.Mount{}, Env: i.Config.Env, Tmpfs: tmpfsMounts(host.Tmpfs, host.Mounts),
	}
	if host.CPUQuota > 0 {
		c.CPUs = float64(host.CPUQuota) / float64(cmp.Or(host.CPUPeriod, defaultPeriod))
	}
	if size, err := units.RAMInBytes(host.StorageOpt["size"]); err == nil {
		c.DiskBytes = size
	}
	for _, request := range host.DeviceRequests {
		c.GPUs = c.GPUs || slices.Contains(slices.Concat(request.Capabilities...), "gpu")
	}
	for path := range host.Tmpfs {
		c.Mounts[path] = spec.Mount{Type: "tmpfs"}
	}
	for _, m := range i.Mounts {
		// Docker Desktop shows the host's folders under a prefix of its own.
		c.Mounts[m.Destination] = spec.Mount{Type: m.Type, Source: strings.TrimPrefix(m.Source, "/host_mnt"), ReadOnly: !m.RW}
	}
	return c
}
