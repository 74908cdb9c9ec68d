package survey

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/docker/go-units"

	"github.com/hermes-conformance/hermes-conformance/spec"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// container describes the sandbox of the default task. It looks twice, so that
// a random name or a time does not pass for a change.
func (s Subject) container(ctx context.Context) (values, error) {
	if slices.Equal(s.Handshake.Areas, []string{"dashboard"}) {
		return nil, errors.New("the adapter declares no area with containers")
	}
	first, err := s.observe(ctx, openDefault)
	if err != nil {
		return nil, err
	}
	second, err := s.observe(ctx, openDefault)
	for name, value := range first {
		if second[name] == "" {
			delete(first, name)
		} else if second[name] != value {
			first[name] = "(differs each time)"
		}
	}
	return first, err
}

func openDefault(ctx context.Context, v visit) (values, error) {
	params := protocol.OpenParams{Session: protocol.Session{Task: new("default")}, Tool: protocol.ToolTerminal}
	if err := v.agent.Call(ctx, protocol.OpOpen, params, nil); err != nil {
		return nil, fmt.Errorf("an open with the default settings failed: %w", err)
	}
	for _, call := range slices.Backward(v.Journal()) {
		if call.Verb != spec.Create || call.Probe || call.Container == "" {
			continue
		}
		if c, err := v.Inspect(ctx, call.Container); err != nil {
			return nil, err
		} else if c != nil {
			return describe(call, c)
		}
	}
	return nil, errors.New("an open with the default settings left no container")
}

// describe takes from the request what the suite changes on the way to the engine.
func describe(request spec.Call, c *spec.Container) (values, error) {
	var raw struct{ HostConfig map[string]any }
	if err := json.Unmarshal([]byte(c.Config), &raw); err != nil {
		return nil, err
	}
	found := values{
		"image": request.Image, "command": asJSON(request.Command), "network": c.Network,
		"user": cmp.Or(c.User, "(the image's)"), "working folder": cmp.Or(request.WorkingDir, "(the image's)"),
	}
	for name, value := range request.Labels {
		found["label "+name] = cmp.Or(value, `""`)
	}
	for _, entry := range request.Env {
		name, value, _ := strings.Cut(entry, "=")
		found["variable "+name] = cmp.Or(value, `""`)
	}
	tmpfs, _ := raw.HostConfig["Tmpfs"].(map[string]any)
	for path, m := range c.Mounts {
		options, _ := tmpfs[path].(string)
		if m.Type == "volume" {
			m.Source = "" // The engine chooses it.
		}
		if m.ReadOnly {
			options += " read-only"
		}
		found["mount "+path] = strings.Join(strings.Fields(m.Type+" "+m.Source+" "+options), " ")
	}
	for word, names := range map[string][]string{"dropped": c.CapDrop, "added": c.CapAdd} {
		for _, name := range names {
			found["capability "+strings.TrimPrefix(strings.ToUpper(name), "CAP_")+" "+word] = "yes"
		}
	}
	for name, bytes := range map[string]int64{"memory": c.MemoryBytes, "disk": c.DiskBytes, "/dev/shm": c.ShmBytes} {
		if bytes > 0 {
			found["limit on "+name] = units.BytesSize(float64(bytes))
		}
	}
	for name, n := range map[string]float64{"CPUs": c.CPUs, "processes": float64(c.PidsLimit)} {
		if n > 0 {
			found["limit on "+name] = fmt.Sprint(n)
		}
	}
	// Whatever else is asked for goes by the engine's own name.
	described := strings.Fields("NetworkMode Binds Mounts Tmpfs CapAdd CapDrop Memory StorageOpt ShmSize NanoCpus CpuQuota CpuPeriod PidsLimit")
	for name, value := range raw.HostConfig {
		if text := asJSON(value); !slices.Contains(described, name) && !slices.Contains([]string{"null", "0", "false", `""`, "[]", "{}"}, text) {
			found["HostConfig."+name] = text
		}
	}
	return found, nil
}
