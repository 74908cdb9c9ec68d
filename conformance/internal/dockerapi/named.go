package dockerapi

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
)

// RemoveVolumes removes the named volumes of a run or a check, whose containers have gone.
func (c *Client) RemoveVolumes(ctx context.Context, id string) error {
	var list struct{ Volumes []struct{ Name string } }
	err := c.Do(ctx, http.MethodGet, "/volumes?"+filter("name", Prefix(id)), nil, &list)
	for _, volume := range list.Volumes {
		if strings.HasPrefix(volume.Name, Prefix(id)) {
			err = errors.Join(err, c.delete(ctx, "/volumes/"+volume.Name))
		}
	}
	return err
}

// RemoveNetworks removes the networks of a run or a check, whose containers have gone.
func (c *Client) RemoveNetworks(ctx context.Context, id string) error {
	var networks []struct{ ID, Name string }
	err := c.Do(ctx, http.MethodGet, "/networks?"+filter("name", Prefix(id)), nil, &networks)
	for _, network := range networks {
		if strings.HasPrefix(network.Name, Prefix(id)) {
			err = errors.Join(err, c.removeNetwork(ctx, "/networks/"+url.PathEscape(network.ID)))
		}
	}
	return err
}

func (c *Client) removeNetwork(ctx context.Context, path string) error {
	if c.delete(ctx, path) == nil {
		return nil
	}
	// Docker can keep the endpoint of a container that is gone. The second try reports any failure.
	var network struct {
		Containers map[string]struct{ Name string }
	}
	_ = c.Do(ctx, http.MethodGet, path, nil, &network)
	for _, endpoint := range network.Containers {
		_ = c.Do(ctx, http.MethodPost, path+"/disconnect", map[string]any{"Container": endpoint.Name, "Force": true}, nil)
	}
	return c.delete(ctx, path)
}

// delete is content if someone else was first.
func (c *Client) delete(ctx context.Context, path string) error {
	if err := c.Do(ctx, http.MethodDelete, path, nil, nil); !IsNotFound(err) {
		return err
	}
	return nil
}
