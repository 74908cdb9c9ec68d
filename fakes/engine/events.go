package engine

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// keptEvents is how many past events a daemon can replay.
const keptEvents = 256

// A notice is a link in the chain of events. Its fields may be read when next is set, which closes ready.
type notice struct {
	ready            chan struct{}
	kind, action, id string
	attributes       map[string]string
	at               time.Time
	next             *notice
}

func newNotice() *notice { return &notice{ready: make(chan struct{})} }

// emit adds the pairs of names and values to the attributes.
func (e *Engine) emit(kind, action, id string, attributes map[string]string, pairs ...string) {
	n := e.coming
	n.kind, n.action, n.id, n.at, n.next = kind, action, id, time.Now(), newNotice()
	n.attributes = map[string]string{}
	maps.Copy(n.attributes, attributes)
	for pair := range slices.Chunk(pairs, 2) {
		n.attributes[pair[0]] = pair[1]
	}
	e.past, e.coming = append(e.past[max(0, len(e.past)+1-keptEvents):], n), n.next
	close(n.ready)
}

func (e *Engine) tell(c *container, action string, pairs ...string) {
	e.emit("container", action, c.id, c.spec.Labels, append(pairs, "image", c.spec.Image, "name", c.name)...)
}

func (n *notice) message() object {
	m := object{
		"Type": n.kind, "Action": n.action, "Actor": object{"ID": n.id, "Attributes": n.attributes},
		"scope": "local", "time": n.at.Unix(), "timeNano": n.at.UnixNano(),
	}
	if n.kind == "container" {
		m["status"], m["id"], m["from"] = n.action, n.id, n.attributes["image"]
	}
	return m
}

func (n *notice) matches(f filters) bool {
	actor := func(start string) bool {
		return strings.HasPrefix(n.id, start) || strings.HasPrefix(n.attributes["name"], start)
	}
	verb, _, _ := strings.Cut(n.action, ":")
	image := n.attributes["image"]
	return f.labels(n.attributes) && f.any("container", actor) && f.any("volume", actor) && f.any("network", actor) &&
		f.any("type", func(kind string) bool { return kind == n.kind }) &&
		f.any("event", func(action string) bool { return action == n.action || action == verb }) &&
		f.any("image", func(name string) bool { return name == image || strings.HasPrefix(image, name+":") })
}

// period reads since and until, which are seconds with a fraction. A missing one is the zero time.
func (r request) period() (since, until time.Time, refusal reply) {
	for name, target := range map[string]*time.Time{"since": &since, "until": &until} {
		if r.param(name) == "" {
			continue
		}
		whole, fraction, _ := strings.Cut(r.param(name), ".")
		seconds, err := strconv.ParseInt(whole, 10, 64)
		if err != nil {
			return since, until, refuse(http.StatusInternalServerError, "%v", err)
		}
		nanoseconds, _ := strconv.ParseInt((fraction + "000000000")[:9], 10, 64)
		*target = time.Unix(seconds, nanoseconds)
	}
	return since, until, nil
}

func (e *Engine) events(r request) reply {
	f, refusal := parseFilters(r.param("filters"), "container event image label network type volume",
		"config daemon node plugin scope secret service")
	if refusal != nil {
		return refusal
	}
	since, until, refusal := r.period()
	if refusal != nil {
		return refusal
	}
	n := e.coming
	if len(e.past) > 0 && (!since.IsZero() || !until.IsZero()) {
		n = e.past[0]
	}
	return func(w http.ResponseWriter) {
		w.Header().Set("Content-Type", "application/json")
		ctx := r.Context()
		if !until.IsZero() {
			var cancel context.CancelFunc
			ctx, cancel = context.WithDeadline(ctx, until)
			defer cancel()
		}
		for ; ; n = n.next {
			_ = http.NewResponseController(w).Flush()
			if !e.await(ctx, n.ready) || !until.IsZero() && n.at.After(until) {
				return
			}
			if !n.at.Before(since) && n.matches(f) {
				_ = json.NewEncoder(w).Encode(n.message())
			}
		}
	}
}

// await says whether ready was closed by the end of ctx or of the engine.
func (e *Engine) await(ctx context.Context, ready <-chan struct{}) bool {
	select {
	case <-ready:
	case <-e.closed:
	case <-ctx.Done():
	}
	select {
	case <-ready:
		return true
	default:
		return false
	}
}
