package engine

import (
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	docker "github.com/moby/moby/api/types/container"
)

type filters map[string][]string

// parseFilters reads both encodings, {"k":["v"]} and {"k":{"v":true}}. The
// daemon also knows the keys in others, which the engine does not model.
func parseFilters(text, modelled, others string) (filters, reply) {
	f := filters{}
	if text != "" && json.Unmarshal([]byte(text), (*map[string][]string)(&f)) != nil {
		var sets map[string]map[string]bool
		if err := json.Unmarshal([]byte(text), &sets); err != nil {
			return nil, refuse(http.StatusBadRequest, "invalid filter: %v", err)
		}
		for key, set := range sets {
			f[key] = slices.Collect(maps.Keys(set))
		}
	}
	if f == nil {
		f = filters{}
	}
	for key := range f {
		if slices.Contains(strings.Fields(others), key) {
			return nil, unmodelled("the filter " + key)
		}
		if !slices.Contains(strings.Fields(modelled), key) {
			return nil, refuse(http.StatusBadRequest, "Invalid filter '%s'", key)
		}
	}
	return f, nil
}

// any reports whether one of the key's values matches, or it has none.
func (f filters) any(key string, match func(value string) bool) bool {
	return len(f[key]) == 0 || slices.ContainsFunc(f[key], match)
}

func (e *Engine) list(r request) reply {
	f, refusal := parseFilters(r.param("filters"), "ancestor exited id label name status",
		"before expose health is-task isolation network publish since volume")
	if refusal != nil {
		return refusal
	}
	if r.param("since") != "" || r.param("before") != "" {
		return unmodelled("listing with since or before")
	}
	for _, status := range f["status"] {
		if !slices.Contains([]string{created, running, paused, exited, "restarting", "removing", "dead"}, status) {
			return refuse(http.StatusBadRequest, "Invalid filter 'status=%s'", status)
		}
	}
	limit, _ := strconv.Atoi(r.param("limit"))
	all := r.flag("all") || limit > 0 || len(f["status"]) > 0
	rows := []docker.Summary{}
	for _, c := range slices.Backward(e.containers) {
		if (all || c.alive()) && (limit <= 0 || len(rows) < limit) && e.selects(f, c) {
			rows = append(rows, c.summary())
		}
	}
	return answer(http.StatusOK, rows)
}

func (e *Engine) selects(f filters, c *container) bool {
	for _, label := range f["label"] {
		key, want, hasValue := strings.Cut(label, "=")
		if got, ok := c.spec.Labels[key]; !ok || (hasValue && got != want) {
			return false
		}
	}
	return f.any("status", func(status string) bool { return status == c.status }) &&
		f.any("id", func(prefix string) bool { return prefix != "" && strings.HasPrefix(c.id, prefix) }) &&
		f.any("exited", func(code string) bool { return c.status == exited && code == strconv.Itoa(c.exitCode) }) &&
		f.any("name", func(pattern string) bool {
			re, err := regexp.Compile(pattern)
			return err == nil && (re.MatchString(c.name) || re.MatchString("/"+c.name))
		}) &&
		f.any("ancestor", func(name string) bool {
			img, _ := e.findImage(name)
			return img.same(c.image)
		})
}
