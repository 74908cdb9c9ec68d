package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"text/template"
	"time"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/image"
)

const (
	improperState = ": container state improper"

	podmanStatusInUse  = 2
	podmanStatusNoExec = 255
)

// podmanError words the daemon's refusals as Podman would, and picks its exit status.
func (s *session) podmanError(err error) (int, error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var status int
		var lines []string
		for _, each := range joined.Unwrap() {
			status, each = s.podmanError(each)
			lines = append(lines, each.Error())
		}
		return status, errors.New(strings.Join(lines, "\nError: "))
	}
	refusal, ok := errors.AsType[*apiError](err)
	if !ok {
		return statusUsage, err
	}
	status, text := s.podmanRefusal(refusal)
	if chosen, ok := errors.AsType[*exitError](err); ok {
		status = chosen.status
	}
	return status, errors.New(text)
}

func (s *session) podmanRefusal(e *apiError) (int, string) {
	conflict := e.status == http.StatusConflict
	_, ref, missing := strings.Cut(e.message, "No such container: ")
	switch {
	case missing:
		status := statusUsage
		if s.name == "rm" {
			status = 1
		}
		return status, fmt.Sprintf("no container with name or ID %q found: no such container", ref)
	case strings.HasPrefix(e.message, "No such image: "):
		return statusUsage, strings.TrimPrefix(e.message, "No such image: ") + ": image not known"
	case conflict && strings.Contains(e.message, "is already in use"):
		_, rest, _ := strings.Cut(e.message, `"/`)
		name, _, _ := strings.Cut(rest, `"`)
		return statusUsage, fmt.Sprintf("creating container storage: the container name %q is already in use. "+
			"You have to remove that container to be able to reuse that name: that name is already in use", name)
	case conflict && s.name == "exec":
		return podmanStatusNoExec, "can only create exec sessions on running containers" + improperState
	case conflict && s.name == "rm":
		return podmanStatusInUse, "running or paused containers cannot be removed without force" + improperState
	case conflict && s.name == "kill":
		return statusUsage, "can only kill running containers" + improperState
	case conflict && s.name == "start":
		return statusUsage, "container must be in Created or Stopped state to be started" + improperState
	case conflict:
		return statusUsage, e.message + improperState
	}
	return statusUsage, e.message
}

func podmanNotInspected(kind, ref string) error {
	switch kind {
	case "container":
		return fmt.Errorf("inspecting object: no such container %s", ref)
	case "image":
		return fmt.Errorf("inspecting object: %s: image not known", ref)
	}
	return fmt.Errorf("inspecting object: no such object: %q", ref)
}

func (s *session) printPodmanInspected(found []json.RawMessage, format string, t *template.Template) error {
	records := make([]any, len(found))
	for i, document := range found {
		var err error
		if records[i], err = podmanRecord(document); err != nil {
			return err
		}
	}
	if format == "" {
		return s.printJSON(records, "    ")
	}
	for _, r := range records {
		line, err := execute(t, r, "default")
		if err != nil {
			return fmt.Errorf("inspecting object: printing inspect output: %w", err)
		}
		if err := s.print(line); err != nil {
			return err
		}
	}
	return nil
}

// podmanContainer and podmanImage are Docker's descriptions, with the fields that Podman spells or types otherwise.
type podmanContainer struct {
	container.InspectResponse
	podmanID
	ImageName string
	Created   podmanTime
	State     *struct {
		container.State
		StartedAt, FinishedAt podmanTime
	}
	HostConfig struct {
		container.HostConfig
		NanoCpus, CpuShares int64 //nolint:revive // Podman's names, which templates use.
	}
}

type podmanImage struct {
	image.InspectResponse
	podmanID
	Created podmanTime
}

type podmanID struct {
	Id string `json:"-"` //nolint:revive // Podman's templates take it beside ID.
}

func podmanRecord(document []byte) (any, error) {
	var c podmanContainer
	if err := decode(document, &c); err != nil || c.State != nil {
		c.Id, c.Name, c.Image = c.ID, strings.TrimPrefix(c.Name, "/"), strings.TrimPrefix(c.Image, "sha256:")
		if c.State != nil && c.Config != nil {
			c.ImageName, c.State.Running = c.Config.Image, c.State.Status == container.StateRunning
		}
		return c, err
	}
	var i podmanImage
	err := decode(document, &i)
	i.ID = strings.TrimPrefix(i.ID, "sha256:")
	i.Id = i.ID
	return i, err
}

// A podmanTime prints in Go's layout. A value that is no date stays as it came.
type podmanTime string

func (t podmanTime) String() string {
	if at, err := time.Parse(time.RFC3339Nano, string(t)); err == nil {
		return at.String()
	}
	return string(t)
}
