package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
)

const (
	// callLimit bounds a call whose failure the caller can get round.
	callLimit = 10 * time.Second
	// findLimit bounds a listing, and the start of an old container. Giving up on
	// either strands the task's files, and a busy engine is slow, so each gets all
	// the time that still leaves a new container ready within 45 s.
	findLimit = 30 * time.Second
	// patientLimit bounds one whose failure would leave it without a sandbox.
	patientLimit = time.Minute
)

// The states of a container that matter here.
const (
	stateRunning    = "running"
	statePaused     = "paused"
	stateRestarting = "restarting"
	stateExited     = "exited"
	stateCreated    = "created"
)

// engine makes bounded calls through the CLI and reads their answers, in
// Docker's dialect or Podman's.
type engine struct{ Runner }

// call returns what the CLI printed on stdout, even if it failed.
func (e engine) call(ctx context.Context, limit time.Duration, args ...string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("%w within %s", errNoAnswer, limit))
	defer cancel()
	var stdout, stderr bytes.Buffer
	status, err := e.Run(ctx, args, nil, nil, &stdout, &stderr)
	return stdout.String(), outcome(ctx, status, err, stderr.String())
}

// outcome turns the end of a CLI run into an error, or nil.
func outcome(ctx context.Context, status int, err error, stderr string) error {
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	if status == 0 {
		return nil
	}
	said := cmp.Or(strings.Join(strings.Fields(stderr), " "), fmt.Sprintf("the CLI ended with status %d", status))
	return cmp.Or(diagnose(said), errors.New(said))
}

// listed is a container as a listing shows it.
type listed struct {
	id, state string
	labels    map[string]string
}

// list returns the containers that pass every filter.
func (e engine) list(ctx context.Context, filters ...string) ([]listed, error) {
	args := []string{"ps", "--all", "--no-trunc", "--format", "{{.ID}}\t{{.State}}\t{{json .Labels}}"}
	for _, filter := range filters {
		args = append(args, "--filter", filter)
	}
	out, err := e.call(ctx, findLimit, args...)
	if err != nil {
		return nil, fmt.Errorf("listing containers: %w", err)
	}
	var found []listed
	for line := range strings.Lines(out) {
		if fields := strings.SplitN(line, "\t", 3); len(fields) == 3 {
			found = append(found, listed{fields[0], parseState(fields[1]), parseLabels(fields[2])})
		}
	}
	return found, nil
}

// parseState also reads Podman's prose, such as "Up 2 seconds ago".
func parseState(text string) string {
	text = strings.ToLower(text)
	word, _, _ := strings.Cut(text, " ")
	switch {
	case strings.Contains(text, statePaused):
		return statePaused
	case word == "up":
		return stateRunning
	case word == "stopped":
		return stateExited
	case word == "configured" || word == "initialized":
		return stateCreated
	}
	return word
}

// parseLabels reads Podman's JSON object or Docker's "k=v,k=v" string. The
// string is ambiguous only for values with commas, which ours never have.
func parseLabels(text string) map[string]string {
	labels := map[string]string{}
	var joined string
	if json.Unmarshal([]byte(text), &joined) != nil {
		_ = json.Unmarshal([]byte(text), &labels) // Unreadable labels are absent labels.
	}
	for pair := range strings.SplitSeq(joined, ",") {
		if name, value, ok := strings.Cut(pair, "="); ok {
			labels[name] = value
		}
	}
	return labels
}

// inspected is the part of a container's description, or an image's, that both engines share.
type inspected struct {
	ID, Name, Created, Image, Driver string
	State                            struct{ Status, FinishedAt string }
	Config                           struct {
		Image, User, WorkingDir string
		// Entrypoint is a list, or in Podman 4 a string.
		Entrypoint json.RawMessage
		Labels     map[string]string
	}
	HostConfig struct {
		NanoCpus, Memory, ShmSize, PidsLimit int64
		NetworkMode                          string
		Privileged                           bool
		SecurityOpt                          []string
		StorageOpt, Tmpfs                    map[string]string
	}
	NetworkSettings struct{ Networks map[string]any }
	Mounts          []mounted
}

// network also sees one that was connected to a container that was made with none.
func (c inspected) network() string {
	for name := range c.NetworkSettings.Networks {
		if c.HostConfig.NetworkMode == noNetwork && name != noNetwork {
			return name
		}
	}
	return c.HostConfig.NetworkMode
}

type mounted struct {
	Type, Name, Source, Destination string
	RW                              bool
}

// inspect returns the containers that it could describe, even with an error.
func (e engine) inspect(ctx context.Context, limit time.Duration, ids ...string) ([]inspected, error) {
	out, err := e.call(ctx, limit, append([]string{"container", "inspect"}, ids...)...)
	var found []inspected
	if parseErr := json.Unmarshal([]byte(out), &found); err == nil && parseErr != nil {
		err = fmt.Errorf("reading the engine's answer: %w", parseErr)
	}
	if err == nil && len(found) != len(ids) {
		err = fmt.Errorf("the engine described %d of %d containers", len(found), len(ids))
	}
	return found, err
}

// examine describes a container and, in the same call, an image if the engine has it.
func (e engine) examine(ctx context.Context, id string, images ...string) (c, image inspected, err error) {
	out, err := e.call(ctx, examineLimit, append([]string{"inspect", id}, images...)...)
	var found []inspected
	if json.Unmarshal([]byte(out), &found) != nil || len(found) == 0 || found[0].State.Status == "" {
		return c, image, cmp.Or(err, errors.New("the engine did not describe it"))
	}
	if len(found) > 1 && found[1].State.Status == "" { // A container may bear the image's name.
		image = found[1]
	}
	return found[0], image, nil
}

// wake makes a container in the given state run.
func (e engine) wake(ctx context.Context, limit time.Duration, id, state string) error {
	verb := "start"
	switch state {
	case stateRunning:
		return nil
	case statePaused:
		verb = "unpause"
	}
	if _, err := e.call(ctx, limit, verb, id); err != nil {
		return fmt.Errorf("could not %s container %s: %w", verb, short(id), err)
	}
	return nil
}

// parseTime returns the zero time for what is not a date, as the engine does
// for what has not happened yet.
func parseTime(text string) time.Time {
	t, _ := time.Parse(time.RFC3339Nano, text)
	return t
}

func short(id string) string { return id[:min(len(id), 12)] }
