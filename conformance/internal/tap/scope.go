package tap

import (
	"bytes"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/dockerapi"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

// shortID is the least of an id that the tap knows without asking the engine.
const shortID = 12

// owned is what the tap knows of a container of its check.
type owned struct {
	id string
	// name and network are as the implementation gave them at the create.
	name, network string
	grace         time.Duration
	times         *chosenTimes
	// unplugged is set if it asked for the default network and got none.
	unplugged bool
	probe     bool
	// limits and autoRemove are as it was made.
	limits     map[string]bool
	autoRemove bool
}

// Mark returns the labels with those that put a container in the check's scope.
func (t *Tap) Mark(labels map[string]string) map[string]string {
	marked := map[string]string{}
	maps.Copy(marked, labels)
	marked[dockerapi.RunLabel], marked[dockerapi.CheckLabel] = t.Run, t.Check
	return marked
}

// Name returns the engine's name for what the implementation calls name. Each
// check has names of its own, so a fixed one meets no other container.
func (t *Tap) Name(name string) string {
	return dockerapi.Prefix(t.Check) + strings.TrimPrefix(name, "/")
}

// owns says whether a name of the engine's is one of the check's.
func (t *Tap) owns(name string) bool { return strings.HasPrefix(name, dockerapi.Prefix(t.Check)) }

// randomName looks like the name that an engine would choose.
func randomName() string {
	var name [32]byte
	_, _ = rand.Read(name[:])
	return hex.EncodeToString(name[:])
}

func (t *Tap) shownName(name string) string { return string(t.unprefix([]byte(name))) }

func (t *Tap) unprefix(body []byte) []byte {
	return bytes.ReplaceAll(body, []byte(dockerapi.Prefix(t.Check)), nil)
}

func unmark(labels any) {
	delete(object(labels), dockerapi.RunLabel)
	delete(object(labels), dockerapi.CheckLabel)
}

// update changes the record of a container, which it makes if need be.
func (t *Tap) update(id string, change func(*owned)) owned {
	t.mu.Lock()
	defer t.mu.Unlock()
	c := t.containers[id]
	if c == nil {
		c = &owned{id: id, grace: defaultGrace}
		t.containers[id] = c
	}
	change(c)
	return *c
}

func (t *Tap) own(id string) owned { return t.update(id, func(*owned) {}) }

// resolve finds a container of this check by its name, its id or the start of that.
func (t *Tap) resolve(reference string) *owned {
	t.mu.Lock()
	for id, c := range t.containers {
		if len(reference) >= shortID && strings.HasPrefix(id, reference) {
			defer t.mu.Unlock()
			return new(*c)
		}
	}
	t.mu.Unlock()

	for _, candidate := range []string{t.Name(reference), reference} {
		var found struct {
			ID     string
			Config struct{ Labels map[string]string }
		}
		err := t.Engine.Do(t.life, http.MethodGet, "/containers/"+url.PathEscape(candidate)+"/json", nil, &found)
		if err == nil && found.Config.Labels[dockerapi.CheckLabel] == t.Check {
			return new(t.own(found.ID))
		}
	}
	return nil
}

// readFilters returns a call's filters, and notes them in the journal.
func (x *exchange) readFilters() map[string][]string {
	filters := map[string][]string{}
	if raw := x.query("filters"); raw != "" {
		var sets map[string]map[string]bool
		if json.Unmarshal([]byte(raw), &sets) == nil {
			for name, set := range sets {
				filters[name] = slices.Sorted(maps.Keys(set))
			}
		} else if err := json.Unmarshal([]byte(raw), &filters); err != nil {
			x.refuse(http.StatusBadRequest, "invalid filter: %v", err)
		}
	}
	var shown []string
	for _, name := range slices.Sorted(maps.Keys(filters)) {
		for _, value := range filters[name] {
			shown = append(shown, strings.TrimPrefix(name+"="+value, "label="))
		}
	}
	x.entry.Detail = strings.Join(shown, " ")
	return filters
}

func (x *exchange) setFilters(filters map[string][]string) {
	encoded, _ := json.Marshal(filters)
	x.setQuery("filters", string(encoded))
}

// takeNames takes out the name filters, since the engine knows other names.
func takeNames(filters map[string][]string) []string {
	defer delete(filters, "name")
	return filters["name"]
}

// sieve prepares a listing of volumes or networks. The function that it returns
// keeps those of the answer that the check may see and has asked for.
func (t *Tap) sieve(x *exchange, visible func(name string) bool) func(list any) []any {
	filters := x.readFilters()
	patterns := takeNames(filters)
	x.setFilters(filters)
	return func(list any) []any {
		return slices.DeleteFunc(append([]any{}, array(list)...), func(item any) bool {
			name := object(item)["Name"]
			return !visible(text(name)) || len(patterns) > 0 && !t.matchesName(patterns, []any{name})
		})
	}
}

func (t *Tap) routeList(x *exchange) {
	x.entry.Verb = spec.List
	filters := x.readFilters()
	patterns := takeNames(filters)
	t.addOwnNames(filters, "volume", "network")
	for _, references := range [][]string{filters["before"], filters["since"]} {
		for i, reference := range references {
			references[i] = t.Name(reference)
			if c := t.resolve(reference); c != nil {
				references[i] = c.id
			}
		}
	}
	filters["label"] = append(filters["label"], dockerapi.CheckLabel+"="+t.Check)
	x.setFilters(filters)
	x.edit = func(document any) any {
		listed := []any{}
		for _, item := range array(document) {
			summary := object(item)
			if len(patterns) == 0 || t.matchesName(patterns, array(summary["Names"])) {
				unmark(summary["Labels"])
				t.showAskedNetwork(text(summary["Id"]), summary)
				t.applyListTimes(t.own(text(summary["Id"])), summary)
				listed = append(listed, summary)
			}
		}
		return listed
	}
}

func (t *Tap) matchesName(patterns []string, names []any) bool {
	for _, pattern := range patterns {
		for _, name := range names {
			shown := t.shownName(text(name))
			for _, form := range []string{shown, strings.TrimPrefix(shown, "/")} {
				if matched, _ := regexp.MatchString(pattern, form); matched {
					return true
				}
			}
		}
	}
	return false
}

func (t *Tap) editInspection(id string, inspection map[string]any) any {
	unmark(object(inspection["Config"])["Labels"])
	t.showAskedNetwork(id, inspection)
	applyInspectTimes(t.own(id), inspection)
	return inspection
}
