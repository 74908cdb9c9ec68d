package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"
)

const (
	markerLabel  = "hermes-agent"
	taskLabel    = "hermes-task-id"
	profileLabel = "hermes-profile"
	optOutLabel  = "api-agent.opt-out"

	graceSeconds = 10
	callLimit    = 12 * time.Second
	removeLimit  = 5 * time.Second
	createLimit  = time.Minute
)

// engine applies the settings through the Engine API.
type engine struct {
	docker *client.Client
	settings
}

// within makes one of the client's calls on a container, with a time limit.
func within[O, R any](ctx context.Context, limit time.Duration, call func(context.Context, string, O) (R, error), id string, options O) (R, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return call(ctx, id, options)
}

func labelOf(text string) string {
	safe := regexp.MustCompile(`[^A-Za-z0-9_.-]`).ReplaceAllString(text, "_")
	return cmp.Or(safe[:min(len(safe), 63)], "unknown")
}

// list returns the profile's sandboxes, or none if the engine will not say. It
// asks for every container and filters here, where the reference has the engine filter.
func (e engine) list(ctx context.Context) []container.Summary {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	all, err := e.docker.ContainerList(ctx, client.ContainerListOptions{All: true})
	if err != nil {
		slog.WarnContext(ctx, "listing containers", "error", err)
	}
	return slices.DeleteFunc(all.Items, func(c container.Summary) bool {
		return c.Labels[markerLabel] != "1" || c.Labels[profileLabel] != labelOf(e.profile)
	})
}

func (e engine) adoptable(c container.Summary, task string) bool {
	return e.shared && c.Labels[taskLabel] == labelOf(task) && c.Labels[optOutLabel] == ""
}

func (e engine) candidates(ctx context.Context, task string) []container.Summary {
	return slices.DeleteFunc(e.list(ctx), func(c container.Summary) bool { return !e.adoptable(c, task) })
}

// adopt returns the task's container, running, or "". It starts one that runs
// already too, which the engine answers with "not modified".
func (e engine) adopt(ctx context.Context, task string) string {
	found := e.candidates(ctx, task)
	if len(found) == 0 {
		return ""
	}
	rank := map[container.ContainerState]int{container.StateRunning: 2, container.StatePaused: 1}
	best := slices.MaxFunc(found, func(a, b container.Summary) int { return rank[a.State] - rank[b.State] })
	var err error
	if best.State == container.StatePaused {
		_, err = within(ctx, callLimit, e.docker.ContainerUnpause, best.ID, client.ContainerUnpauseOptions{})
	} else {
		err = e.start(ctx, best.ID)
	}
	if err != nil {
		slog.WarnContext(ctx, "waking a container", "error", err)
		return ""
	}
	return best.ID
}

func (e engine) start(ctx context.Context, id string) error {
	_, err := within(ctx, callLimit, e.docker.ContainerStart, id, client.ContainerStartOptions{})
	return err
}

func (e engine) hostConfig(task string) *container.HostConfig {
	host := &container.HostConfig{Init: new(true), Binds: slices.Clone(e.volumes), Tmpfs: map[string]string{}}
	host.Memory = e.memoryMB << 20
	for name, target := range map[string]string{"workspace": "/workspace", "home": "/root"} {
		if e.bound {
			host.Binds = append(host.Binds, filepath.Join(e.home, "sandboxes", "task-"+labelOf(task), name)+":"+target)
		} else {
			host.Tmpfs[target] = "exec"
		}
	}
	slices.Sort(host.Binds)
	return host
}

func (e engine) create(ctx context.Context, task string) (string, error) {
	labels := map[string]string{markerLabel: "1", taskLabel: labelOf(task), profileLabel: labelOf(e.profile)}
	if !e.shared {
		labels[optOutLabel] = "1"
	}
	host := e.hostConfig(task)
	for _, bind := range host.Binds {
		// The engine would make a missing folder too, but as root.
		if source, _, _ := strings.Cut(bind, ":"); filepath.IsAbs(source) {
			if err := os.MkdirAll(source, 0o755); err != nil {
				return "", err
			}
		}
	}
	creating, cancel := context.WithTimeout(ctx, createLimit)
	defer cancel()
	made, err := e.docker.ContainerCreate(creating, client.ContainerCreateOptions{
		Config:     &container.Config{Image: e.image, User: e.user(), Cmd: []string{"sleep", "infinity"}, Labels: labels},
		HostConfig: host,
	})
	if err != nil {
		return "", err
	}
	if err := e.start(ctx, made.ID); err != nil {
		return "", errors.Join(err, e.remove(ctx, made.ID, true))
	}
	return made.ID, nil
}

func (e engine) inspect(ctx context.Context, id string) (container.InspectResponse, error) {
	found, err := within(ctx, callLimit, e.docker.ContainerInspect, id, client.ContainerInspectOptions{})
	return found.Container, err
}

func (e engine) drift(ctx context.Context, id, task string) []string {
	has, err := e.inspect(ctx, id)
	want := e.hostConfig(task)
	if err != nil || has.Config.Image == e.image && has.Config.User == e.user() &&
		has.HostConfig.Memory == want.Memory && slices.Equal(has.HostConfig.Binds, want.Binds) {
		return nil
	}
	return []string{"the container's image, user, mounts or memory limit differ from the settings"}
}

func (e engine) exec(ctx context.Context, id, command string) (output []byte, status int, err error) {
	made, err := e.docker.ExecCreate(ctx, id, client.ExecCreateOptions{
		Cmd: []string{"bash", "-c", command}, AttachStdout: true, AttachStderr: true,
	})
	if err != nil {
		return nil, 0, err
	}
	stream, err := e.docker.ExecAttach(ctx, made.ID, client.ExecAttachOptions{})
	if err != nil {
		return nil, 0, err
	}
	defer stream.Close()
	var merged bytes.Buffer
	if _, err := stdcopy.StdCopy(&merged, &merged, stream.Reader); err != nil {
		return nil, 0, err
	}
	ended, err := e.docker.ExecInspect(ctx, made.ID, client.ExecInspectOptions{})
	return merged.Bytes(), ended.ExitCode, err
}

func (e engine) teardown(ctx context.Context, id string) error {
	if _, err := within(ctx, callLimit, e.docker.ContainerStop, id, client.ContainerStopOptions{Timeout: new(graceSeconds)}); err != nil {
		slog.WarnContext(ctx, "stopping a container", "error", err)
	}
	return e.remove(ctx, id, true)
}

func (e engine) remove(ctx context.Context, id string, force bool) error {
	_, err := within(ctx, removeLimit, e.docker.ContainerRemove, id, client.ContainerRemoveOptions{Force: force})
	return err
}

// sweep removes old orphans, but none that the task is about to adopt.
func (e engine) sweep(ctx context.Context, task string) {
	if !e.reaper {
		return
	}
	for _, c := range e.list(ctx) {
		if c.State != container.StateExited || e.adoptable(c, task) {
			continue
		}
		details, err := e.inspect(ctx, c.ID)
		if err == nil && e.expired(details.State.FinishedAt) {
			err = e.remove(ctx, c.ID, false)
		}
		if err != nil {
			slog.WarnContext(ctx, "reaping a container", "error", err)
		}
	}
}

func (e engine) expired(finishedAt string) bool {
	finished, err := time.Parse(time.RFC3339Nano, finishedAt)
	return err == nil && !finished.IsZero() && time.Since(finished) > 2*max(e.lifetime, time.Minute)
}
