package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"text/template"
	"time"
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
	records := []record{}
	for _, document := range found {
		var plain object
		if err := decode(document, &plain); err != nil {
			return err
		}
		records = append(records, podmanRecord(plain))
	}
	if format == "" {
		return s.printIndented(records)
	}
	for _, r := range records {
		line, err := executeTyped(t, r)
		if err != nil {
			return fmt.Errorf("inspecting object: printing inspect output: %w", err)
		}
		if err := s.print(line); err != nil {
			return err
		}
	}
	return nil
}

// podmanRecord has times as Go values, so that a template prints them in Go's
// layout. A value that is no date stays as it came.
func podmanRecord(plain object) record {
	r := newRecord(plain)
	state, _ := r["State"].(record)
	config, _ := r["Config"].(record)
	host, _ := r["HostConfig"].(record)
	for key, fields := range map[string]record{"Created": r, "StartedAt": state, "FinishedAt": state} {
		text, _ := fields[key].(string)
		if at, err := time.Parse(time.RFC3339Nano, text); err == nil {
			fields[key] = at
		}
	}
	for key, prefix := range map[string]string{"Name": "/", "Image": "sha256:", "ID": "sha256:"} {
		if text, ok := r[key].(string); ok {
			r[key] = strings.TrimPrefix(text, prefix)
		}
	}
	r["Id"] = r["ID"]
	if state != nil {
		r["ImageName"] = config["Image"]
		state["Running"] = state["Status"] == "running"
	}
	move(host, "NanoCPUs", "NanoCpus")
	move(host, "CPUShares", "CpuShares")
	return r
}
