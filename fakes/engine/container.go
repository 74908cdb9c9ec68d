package engine

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/docker/go-units"
	docker "github.com/moby/moby/api/types/container"
	networktypes "github.com/moby/moby/api/types/network"
)

const (
	created = "created"
	running = "running"
	paused  = "paused"
	exited  = "exited"
)

type container struct {
	id, name  string
	image     image
	spec      createRequest // the settings that the engine acts on
	config    object        // all the settings, as they were sent
	host      object
	mounts    []docker.MountPoint
	endpoints map[string]*endpoint // by the network's name

	status                           string
	exitCode                         int
	createdAt, startedAt, finishedAt time.Time
	starts                           []time.Time
	attached, executed               bool
	health                           *docker.Health
	nextProbe                        *time.Timer
	nextExit, removal                *event
}

// An event happens once. Its exit code may be read when done is closed.
type event struct {
	done     chan struct{}
	exitCode int
}

func newEvent() *event { return &event{done: make(chan struct{})} }

func (v *event) fire(exitCode int) {
	v.exitCode = exitCode
	close(v.done)
}

// find resolves a full id, a name or a unique id prefix, in that order.
func (e *Engine) find(ref string) (*container, reply) {
	matches := slices.DeleteFunc(slices.Clone(e.containers), func(c *container) bool { return ref == "" || !strings.HasPrefix(c.id, ref) })
	if len(matches) == 1 && matches[0].id == ref {
		return matches[0], nil
	}
	if c := e.named(ref); c != nil {
		return c, nil
	}
	switch len(matches) {
	case 0:
		return nil, refuse(http.StatusNotFound, "No such container: %s", ref)
	case 1:
		return matches[0], nil
	}
	return nil, refuse(http.StatusInternalServerError, "Multiple IDs found with provided prefix: %s", ref)
}

func (e *Engine) named(name string) *container {
	for _, c := range e.containers {
		if c.name == strings.TrimPrefix(name, "/") {
			return c
		}
	}
	return nil
}

func (c *container) alive() bool { return c.status == running || c.status == paused }

func (c *container) command() []string { return slices.Concat(c.spec.Entrypoint, c.spec.Cmd) }

func (e *Engine) inspect(_ request, c *container) reply {
	pid := 0
	if c.alive() {
		// Above Linux's limit, so that a client that signals it harms no process.
		pid = 1<<22 + 1
	}
	state := object{
		"Status": c.status, "Running": c.alive(), "Paused": c.status == paused,
		"Restarting": false, "OOMKilled": false, "Dead": false,
		"Pid": pid, "ExitCode": c.exitCode, "Error": "", "StartedAt": c.startedAt, "FinishedAt": c.finishedAt,
	}
	if c.health != nil {
		state["Health"] = c.health
	}
	command := c.command()
	return answer(http.StatusOK, object{
		"Id": c.id, "Name": "/" + c.name, "Created": c.createdAt, "Path": command[0], "Args": command[1:], "State": state,
		"Image": c.image.id, "RestartCount": 0, "Driver": e.driver(), "Platform": "linux", "ExecIDs": nil,
		"Config": c.config, "HostConfig": c.host, "Mounts": c.mounts,
		"NetworkSettings": object{"IPAddress": "", "Ports": object{}, "Networks": c.endpoints},
	})
}

func (c *container) summary() docker.Summary {
	command := c.command()
	for i, arg := range command {
		if i > 0 && strings.Contains(arg, " ") {
			command[i] = "'" + arg + "'"
		}
	}
	s := docker.Summary{
		ID: c.id, Names: []string{"/" + c.name}, Image: c.spec.Image, ImageID: c.image.id,
		Command: strings.Join(command, " "), Created: c.createdAt.Unix(), Ports: []docker.PortSummary{},
		Labels: c.spec.Labels, State: docker.ContainerState(c.status), Status: c.prose(), Mounts: c.mounts,
	}
	s.HostConfig.NetworkMode, _ = c.host["NetworkMode"].(string)
	s.NetworkSettings = &docker.NetworkSettingsSummary{Networks: map[string]*networktypes.EndpointSettings{}}
	for name, p := range c.endpoints {
		s.NetworkSettings.Networks[name] = &networktypes.EndpointSettings{NetworkID: p.NetworkID}
	}
	return s
}

func (c *container) prose() string {
	switch c.status {
	case running:
		return "Up " + units.HumanDuration(time.Since(c.startedAt)) + c.healthProse()
	case paused:
		return "Up " + units.HumanDuration(time.Since(c.startedAt)) + " (Paused)"
	case exited:
		return fmt.Sprintf("Exited (%d) %s ago", c.exitCode, units.HumanDuration(time.Since(c.finishedAt)))
	}
	return "Created"
}
