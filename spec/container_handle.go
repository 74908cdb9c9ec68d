package spec

import (
	"fmt"
	"maps"
	"time"
)

// The engine's states, and one for a container that it no longer has.
const (
	created = "created"
	running = "running"
	paused  = "paused"
	exited  = "exited"
	removed = "removed"
)

// container is a container as the check last arranged or found it. Matchers
// compare that with the engine's present state.
type container struct {
	Container
	w *world
	// since is the length of the journal at that moment.
	since int
	// user is the session whose commands were seen to run in it.
	user *session
}

func (w *world) container(id string) *container {
	c := &container{Container: Container{ID: id}, w: w}
	c.refresh()
	return c
}

func (c *container) refresh() {
	c.since = c.w.now()
	if current := c.inspect(); current != nil {
		c.Container = *current
	} else {
		c.State = removed
	}
}

func (c *container) inspect() *Container {
	current, err := c.w.harness.Inspect(c.w.ctx, c.ID)
	must(err)
	return current
}

func (c *container) state() string {
	if current := c.inspect(); current != nil {
		return current.State
	}
	return removed
}

func (c *container) id() string {
	if c == nil {
		return ""
	}
	return c.ID
}

func short(id string) string { return id[:min(len(id), 12)] }

func (c *container) String() string {
	if task, ok := c.Labels[taskLabel]; ok {
		return fmt.Sprintf("%s (task %q)", short(c.ID), task)
	}
	return short(c.ID)
}

// undergo has the engine act on the container, as a user or a crash would.
func (c *container) undergo(verb Verb) *container {
	if err := c.w.harness.Act(c.w.ctx, verb, c.ID); err != nil {
		// It is the implementation's doing if the container is not as it was left.
		if state := c.state(); state != c.State {
			violated(fmt.Sprintf("%s still %s", c, c.State), state)
		}
		must(err)
	}
	c.refresh()
	return c
}

// finishedAt sets the exit time that the implementation is told. The container
// was made and started a day ago, so that no other time can stand in for it.
func (c *container) finishedAt(text string) *container {
	made := time.Now().Add(-24 * time.Hour)
	must(c.w.harness.SetTimes(c.w.ctx, c.ID, Times{Created: made, Started: made.Add(time.Second), Finished: text}))
	return c
}

func (c *container) finishedAgo(age time.Duration) *container {
	return c.finishedAt(time.Now().Add(-age).UTC().Format(time.RFC3339Nano))
}

// labels override those of a plant. An empty value leaves a label out.
type labels map[string]string

// plant makes another implementation's container for a task, in the given
// state, with the labels that a lookup may require and a name like Hermes' own.
func (w *world) plant(task, state string, overrides ...labels) *container {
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
	return w.container(id)
}

// defaultThreshold is the age at which an orphan goes, with default settings.
const defaultThreshold = 600 * time.Second

// orphan plants an exited container of a task that nobody opens.
func (w *world) orphan(age time.Duration, overrides ...labels) *container {
	return w.plant("orphan-"+randomWord(), exited, overrides...).finishedAgo(age)
}

func (w *world) oldOrphan(overrides ...labels) *container { return w.orphan(time.Hour, overrides...) }
