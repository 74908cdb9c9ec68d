package dockerapi

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"
)

// The labels on all that the suite makes, by which it is removed again.
const (
	RunLabel   = "hermes-conformance.run"
	CheckLabel = "hermes-conformance.check"
)

// Prefix begins the name of each container, volume and network of a run or a check.
func Prefix(id string) string { return "hc-" + id + "-" }

// Create makes a container from the body of a create request.
func (c *Client) Create(ctx context.Context, name string, config map[string]any) (string, error) {
	var created struct{ ID string }
	err := c.Do(ctx, http.MethodPost, "/containers/create?name="+url.QueryEscape(name), config, &created)
	return created.ID, err
}

// Wait returns a container's exit status once it is not running.
func (c *Client) Wait(ctx context.Context, id string) (int, error) {
	var result struct{ StatusCode int }
	err := c.Do(ctx, http.MethodPost, "/containers/"+id+"/wait", nil, &result)
	return result.StatusCode, err
}

// Remove returns once the container is gone, also if someone else is removing it.
func (c *Client) Remove(ctx context.Context, id string) error {
	const attempts, pause = 200, 50 * time.Millisecond
	var err error
	for range attempts {
		err = c.Do(ctx, http.MethodDelete, "/containers/"+id+"?force=1&v=1", nil, nil)
		if IsNotFound(err) {
			return nil
		}
		if !hasStatus(err, http.StatusConflict) {
			break
		}
		time.Sleep(pause)
	}
	return err
}

// RemoveContainers removes the containers that have a label with this value.
func (c *Client) RemoveContainers(ctx context.Context, label, value string) error {
	var containers []struct{ ID string }
	err := c.Do(ctx, http.MethodGet, "/containers/json?all=1&"+filter("label", label+"="+value), nil, &containers)
	for _, container := range containers {
		err = errors.Join(err, c.Remove(ctx, container.ID))
	}
	return err
}

// MountPoint is where RunScript shows the host folder.
const MountPoint = "/host"

// RunScript runs bash, as root and with no network, on a folder of the host.
func (c *Client) RunScript(ctx context.Context, run, image, folder, script string) error {
	id, err := c.Create(ctx, "", map[string]any{
		"Image": image, "Entrypoint": []string{"bash", "-c", script}, "User": "0",
		"Labels": map[string]string{RunLabel: run},
		"HostConfig": map[string]any{
			"NetworkMode": "none",
			"Mounts":      []map[string]string{{"Type": "bind", "Source": folder, "Target": MountPoint}},
		},
	})
	if err != nil {
		return err
	}
	return errors.Join(c.runToEnd(ctx, id, script), c.Remove(ctx, id))
}

func (c *Client) runToEnd(ctx context.Context, id, script string) (err error) {
	status := 0
	if err = c.Do(ctx, http.MethodPost, "/containers/"+id+"/start", nil, nil); err == nil {
		status, err = c.Wait(ctx, id)
	}
	if status != 0 {
		err = fmt.Errorf("%q ended with status %d", script, status)
	}
	return err
}
