package dockerapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"slices"
	"strings"

	"github.com/hermes-conformance/hermes-conformance/fakes/hostimage"
)

// PulledImage is the test image where the host's own tools cannot make one.
const PulledImage = "debian:bookworm-slim"

// OwnImages returns the names of the two images that a run shares among its checks.
func OwnImages(run string) (first, second string) {
	return "hermes-conformance:" + run, "hermes-conformance:" + run + "-other"
}

// ImportHostImage makes an image from this host's own tools.
func (c *Client) ImportHostImage(ctx context.Context, run, name string) error {
	archive, w := io.Pipe()
	defer archive.Close()
	go func() { w.CloseWithError(hostimage.Write(w)) }()
	query := url.Values{"fromSrc": {"-"}, "repo": {name}, "changes": {"LABEL " + RunLabel + "=" + run}}
	if err := c.Do(ctx, http.MethodPost, "/images/create?"+query.Encode(), archive, nil); err != nil {
		return err
	}
	// A failure late in an import comes with status 200.
	return c.Do(ctx, http.MethodGet, "/images/"+name+"/json", nil, nil)
}

// EnsureImage pulls an image that the daemon lacks, and says so first. The CLI
// does it if there is one, because it has the user's credentials.
func (d *Daemon) EnsureImage(ctx context.Context, name string, log io.Writer) error {
	if err := d.Do(ctx, http.MethodGet, "/images/"+name+"/json", nil, nil); !IsNotFound(err) {
		return err
	}
	fmt.Fprintf(log, "Pulling the test image %s. It stays after the run.\n", name)
	if d.CLI == "" {
		// A failure late in a pull comes with status 200.
		return cmp.Or(d.Do(ctx, http.MethodPost, "/images/create?fromImage="+url.QueryEscape(name), nil, nil),
			d.Do(ctx, http.MethodGet, "/images/"+name+"/json", nil, nil))
	}
	pull := exec.CommandContext(ctx, d.CLI, "pull", "--", name)
	pull.Env = append(pull.Environ(), "DOCKER_HOST="+d.Address.Host)
	pull.Stdout, pull.Stderr = log, log
	if err := pull.Run(); err != nil {
		return fmt.Errorf("docker pull %s: %w", name, err)
	}
	return nil
}

// DeriveImage makes an image with the files of another and an id of its own. A
// script runs in it first, as root, and changes are lines of a Dockerfile.
func (c *Client) DeriveImage(ctx context.Context, run, from, name, script string, changes ...string) error {
	config := map[string]any{
		"Image": from, "Cmd": []string{"bash"}, "Labels": map[string]string{RunLabel: run},
		"HostConfig": map[string]any{"NetworkMode": "none"},
	}
	if script != "" {
		config["Entrypoint"], config["Cmd"], config["User"] = []string{""}, []string{"bash", "-ec", script}, "0"
	}
	id, err := c.Create(ctx, "", config)
	if err != nil {
		return err
	}
	if script != "" {
		err = c.runToEnd(ctx, id, script)
	}
	if err == nil {
		repo, tag, _ := strings.Cut(name, ":") // Podman wants them apart.
		query := url.Values{"container": {id}, "repo": {repo}, "tag": {tag}, "changes": append(changes, `CMD ["bash"]`)}
		err = c.Do(ctx, http.MethodPost, "/commit?"+query.Encode(), map[string]any{}, nil)
	}
	return errors.Join(err, c.Remove(ctx, id))
}

// RemoveImages removes the images that a run made, whose names begin with that of its first.
func (c *Client) RemoveImages(ctx context.Context, run string) error {
	first, _ := OwnImages(run)
	var derived []struct{ RepoTags []string }
	failures := c.Do(ctx, http.MethodGet, "/images/json?"+filter("label", RunLabel+"="+run), nil, &derived)
	var names []string
	for _, image := range derived {
		names = append(names, slices.DeleteFunc(image.RepoTags, func(name string) bool { return !strings.Contains(name, first+"-") })...)
	}
	for _, name := range append(names, first) {
		if err := c.Do(ctx, http.MethodDelete, "/images/"+name+"?noprune=1", nil, nil); !IsNotFound(err) {
			failures = errors.Join(failures, err)
		}
	}
	return failures
}
