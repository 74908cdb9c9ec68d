package tap

import (
	"encoding/json"
	"io"
	"strings"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/dockerapi"
)

// routeEvents sifts the stream itself, since a filter by label would drop the
// events of volumes and networks.
func (t *Tap) routeEvents(x *exchange) {
	filters := x.readFilters()
	t.addOwnNames(filters, "container", "volume", "network")
	for _, name := range filters["image"] {
		if actual, allowed := t.image(name); allowed {
			filters["image"] = append(filters["image"], actual)
		}
	}
	x.setFilters(filters)
	x.request.Header.Del("Accept") // Newer engines offer other framings.
	x.stream = func(events io.Reader, shown io.Writer) error {
		decoder := json.NewDecoder(events)
		decoder.UseNumber()
		for {
			var event map[string]any
			if err := decoder.Decode(&event); err != nil {
				return err
			}
			if !t.ownsEvent(event) {
				continue
			}
			unmark(object(event["Actor"])["Attributes"])
			line, _ := json.Marshal(event)
			if _, err := shown.Write(append(t.unprefix(line), '\n')); err != nil {
				return err
			}
		}
	}
}

func (t *Tap) ownsEvent(event map[string]any) bool {
	actor := object(event["Actor"])
	attributes := object(actor["Attributes"])
	name := text(attributes["name"])
	switch event["Type"] {
	case "container":
		return attributes[dockerapi.CheckLabel] == t.Check
	case "volume":
		return t.owns(text(actor["ID"])) || t.owns(name)
	case "network":
		t.mu.Lock()
		defer t.mu.Unlock()
		c := t.containers[text(attributes["container"])]
		return t.owns(name) || c != nil && !c.unplugged
	default:
		return false
	}
}

// addOwnNames makes these filters, whose values are alternatives, also match
// the engine's names.
func (t *Tap) addOwnNames(filters map[string][]string, keys ...string) {
	for _, key := range keys {
		for _, value := range filters[key] {
			// A volume's filter may be the path at which it is mounted.
			if key != "volume" || !strings.HasPrefix(value, "/") {
				filters[key] = append(filters[key], t.Name(value))
			}
		}
	}
}
