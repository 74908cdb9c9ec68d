package spec

import (
	"fmt"
	"maps"
	"time"
)

// The three labels by which every implementation finds a sandbox.
const (
	markerLabel  = "hermes-agent"
	taskLabel    = "hermes-task-id"
	profileLabel = "hermes-profile"
)

// egressLabel is off where Hermes' egress proxy is not in use. A lookup may require it.
const egressLabel = "hermes-egress"

// The engine's states, and one for a container that it no longer has.
const (
	created = "created"
	running = "running"
	paused  = "paused"
	exited  = "exited"
	removed = "removed"
)

// Sandbox is a container as the check last arranged or found it. Matchers
// compare that with the engine's present state.
type Sandbox struct {
	Container
	w *World
	// since is the length of the journal at that moment.
	since int
	// user is the session whose commands were seen to run in it.
	user *Session
}

func (w *World) sandbox(id string) *Sandbox {
	c := &Sandbox{Container: Container{ID: id}, w: w}
	c.refresh()
	return c
}

func (c *Sandbox) refresh() {
	c.since = c.w.now()
	if current := c.inspect(); current != nil {
		c.Container = *current
	} else {
		c.State = removed
	}
}

func (c *Sandbox) inspect() *Container {
	current, err := c.w.harness.Inspect(c.w.ctx, c.ID)
	must(err)
	return current
}

func (c *Sandbox) state() string {
	if current := c.inspect(); current != nil {
		return current.State
	}
	return removed
}

func short(id string) string { return id[:min(len(id), 12)] }

func (c *Sandbox) String() string {
	if task, ok := c.Labels[taskLabel]; ok {
		return fmt.Sprintf("%s (task %q)", short(c.ID), task)
	}
	return short(c.ID)
}

// Undergo has the engine act on the container, as a user or a crash would.
func (c *Sandbox) Undergo(verb Verb) *Sandbox {
	step("%s undergoes a %s", c, verb)
	if err := c.w.harness.Act(c.w.ctx, verb, c.ID); err != nil {
		// It is the implementation's doing if the container is not as it was left.
		if state := c.state(); state != c.State {
			c.w.Given("", func() { violated(fmt.Sprintf("%s still %s", c, c.State), state) })
		}
		must(err)
	}
	c.refresh()
	return c
}

// finishedAt sets the exit time that the implementation is told. The container
// was made and started a day ago, so that no other time can stand in for it.
func (c *Sandbox) finishedAt(text string) *Sandbox {
	made := time.Now().Add(-24 * time.Hour)
	must(c.w.harness.SetTimes(c.w.ctx, c.ID, Times{Created: made, Started: made.Add(time.Second), Finished: text}))
	return c
}

func (c *Sandbox) finishedAgo(age time.Duration) *Sandbox {
	return c.finishedAt(time.Now().Add(-age).UTC().Format(time.RFC3339Nano))
}

type labels = map[string]string

// Plant makes another implementation's container for a task, with the labels
// that a lookup may require and a name like Hermes' own. The state is "created",
// "running", "paused" or "exited". An empty value among the overrides leaves that label out.
func (w *World) Plant(task, state string, overrides ...map[string]string) *Sandbox {
	step("a container of %s is planted, %s", task, state)
	all := labels{markerLabel: "1", taskLabel: task, profileLabel: w.profile, egressLabel: "off"}
	for _, o := range overrides {
		maps.Copy(all, o)
	}
	maps.DeleteFunc(all, func(_, value string) bool { return value == "" })
	id, err := w.harness.Plant(w.ctx, Plant{Name: "hermes-" + randomWord(), Labels: all})
	must(err)
	w.planted = true
	for _, verb := range map[string][]Verb{running: {Start}, paused: {Start, Pause}, exited: {Start, Kill}}[state] {
		must(w.harness.Act(w.ctx, verb, id))
	}
	return w.sandbox(id)
}

// orphan plants an exited container of a task that nobody opens.
func (w *World) orphan(age time.Duration, overrides ...labels) *Sandbox {
	return w.Plant("orphan-"+randomWord(), exited, overrides...).finishedAgo(age)
}

func (w *World) oldOrphan(overrides ...labels) *Sandbox { return w.orphan(time.Hour, overrides...) }

// hostFolder returns the folder that is bound at a path.
func (c *Sandbox) hostFolder(path string) string {
	if c.Mounts[path].Type != "bind" {
		c.w.relying("container.workspace", func() { violated("a host folder bound at "+path, describeMount(c.Mounts[path])) })
	}
	return c.Mounts[path].Source
}
