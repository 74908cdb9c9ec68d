package engine

import (
	"cmp"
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

func (f filters) labels(labels map[string]string) bool {
	for _, label := range f["label"] {
		key, want, hasValue := strings.Cut(label, "=")
		if got, ok := labels[key]; !ok || (hasValue && got != want) {
			return false
		}
	}
	return true
}

// pattern is any for a key whose values are regular expressions.
func (f filters) pattern(key string, texts ...string) bool {
	return f.any(key, func(pattern string) bool {
		re, err := regexp.Compile(pattern)
		return err == nil && slices.ContainsFunc(texts, re.MatchString)
	})
}

func (f filters) truth(key string, actual bool) bool {
	return f.any(key, func(value string) bool { return (value == "true" || value == "1") == actual })
}

func (e *Engine) list(r request) reply {
	f, refusal := parseFilters(r.param("filters"), "ancestor exited health id label name network status volume",
		"before expose is-task isolation publish since")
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
	return f.labels(c.spec.Labels) && f.any("status", func(status string) bool { return status == c.status }) &&
		f.any("id", func(prefix string) bool { return prefix != "" && strings.HasPrefix(c.id, prefix) }) &&
		f.any("exited", func(code string) bool { return c.status == exited && code == strconv.Itoa(c.exitCode) }) &&
		f.pattern("name", c.name, "/"+c.name) &&
		f.any("health", func(status string) bool { return status == c.healthStatus() }) &&
		f.any("network", func(ref string) bool { return c.endpoints[e.endpointName(ref)] != nil }) &&
		f.any("volume", func(ref string) bool {
			return slices.ContainsFunc(c.mounts, func(m docker.MountPoint) bool { return ref == cmp.Or(m.Name, m.Source) || ref == m.Destination })
		}) &&
		f.any("ancestor", func(name string) bool {
			img, _ := e.findImage(name)
			return img.same(c.image)
		})
}
