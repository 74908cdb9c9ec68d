package tap

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hermes-conformance/hermes-conformance/spec"
)

// route says what a call is, and confines it. What is not listed is refused.
func (t *Tap) route(x *exchange) {
	method := x.request.Method
	x.entry.Verb = spec.Verb(method + " " + x.path)
	kind, rest, _ := strings.Cut(strings.TrimPrefix(x.path, "/"), "/")
	reads := method == http.MethodGet || method == http.MethodHead
	switch {
	case slices.Contains(strings.Split(x.path, "/"), ".."):
		x.forbid("dot segments in a path")
	case reads && rest == "" && (kind == "_ping" || kind == "version" || kind == "info"):
		x.entry.Verb, x.entry.Routine = spec.Verb(kind), kind == "_ping"
	case reads && x.path == "/containers/json":
		t.routeList(x)
	case reads && x.path == "/events":
		t.routeEvents(x)
	case method == http.MethodPost && x.path == "/containers/create":
		t.routeCreate(x)
	case kind == "containers" && rest != "prune":
		t.routeContainer(x, rest)
	case kind == "exec":
		t.routeExec(x, rest)
	case method == http.MethodPost && x.path == "/images/create":
		t.routePull(x)
	case reads && kind == "images":
		t.routeImage(x, rest)
	case kind == "volumes":
		t.routeVolume(x, rest)
	case kind == "networks":
		t.routeNetwork(x, rest)
	case reads && kind == "plugins":
		// A bare "docker inspect" tries this for a name that is no container.
		x.entry.Routine = true
		x.answer = &answer{http.StatusNotFound, map[string]string{"message": "No such object: " + rest}}
	default:
		x.forbid("%s %s", method, x.path)
	}
}

func (t *Tap) routeContainer(x *exchange, rest string) {
	reference, action, _ := strings.Cut(strings.TrimPrefix(rest, "/"), "/")
	switch {
	case x.request.Method == http.MethodDelete && action == "":
		x.entry.Verb = spec.Remove
		if force, _ := strconv.ParseBool(x.query("force")); force {
			x.entry.Detail = "forced"
		}
		// Nothing would tell whose an anonymous volume is once its container has gone.
		x.setQuery("v", "1")
	case action == "json":
		x.entry.Verb = spec.Inspect
	default:
		x.entry.Verb, x.entry.Routine = spec.Verb(action), action == "wait"
	}

	c := t.resolve(reference)
	if c == nil {
		x.entry.Detail = reference
		x.refuse(http.StatusNotFound, "No such container: %s", reference)
		return
	}
	x.entry.Container = c.id
	x.path = strings.TrimSuffix("/containers/"+c.id+"/"+action, "/")

	switch x.entry.Verb {
	case spec.Inspect:
		x.edit = func(document any) any { return t.editInspection(c.id, object(document)) }
	case spec.Stop:
		x.entry.Grace = c.grace
		if seconds, err := strconv.Atoi(x.query("t")); err == nil {
			x.entry.Grace = time.Duration(seconds) * time.Second
		}
		x.entry.Detail = "grace " + x.entry.Grace.String()
	case spec.Exec:
		t.routeExecCreate(x)
	case "rename":
		x.setQuery("name", t.Name(x.query("name")))
	}
}

func (t *Tap) routeExecCreate(x *exchange) {
	var config struct {
		Cmd, Env   []string
		WorkingDir string
	}
	if _, ok := x.readBody(&config); !ok {
		return
	}
	x.entry.Command, x.entry.Env, x.entry.WorkingDir = config.Cmd, config.Env, config.WorkingDir
	x.edit = func(document any) any {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.execs[text(object(document)["Id"])] = x.entry.Container
		return document
	}
}

func (t *Tap) routeExec(x *exchange, rest string) {
	id, action, _ := strings.Cut(rest, "/")
	t.mu.Lock()
	container, known := t.execs[id]
	t.mu.Unlock()
	x.entry.Verb, x.entry.Container, x.entry.Routine = spec.Verb("exec-"+action), container, true
	if !known {
		x.refuse(http.StatusNotFound, "No such exec instance: %s", id)
	}
}

// AllowImage lets the implementation use one more of the engine's images.
func (t *Tap) AllowImage(name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.Images[name] = name
}

// image returns the engine's name for an image that the implementation may use.
func (t *Tap) image(name string) (string, bool) {
	plain := func(name string) string {
		return strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(name, "docker.io/"), "library/"), ":latest")
	}
	t.mu.Lock()
	images := maps.Clone(t.Images)
	t.mu.Unlock()
	for allowed, actual := range images {
		if plain(allowed) == plain(name) {
			return actual, true
		}
	}
	// The id of an image, as an inspection gave it.
	if strings.HasPrefix(name, "sha256:") {
		for _, actual := range images {
			var found struct{ ID string }
			if t.Engine.Do(t.life, http.MethodGet, "/images/"+actual+"/json", nil, &found) == nil && found.ID == name {
				return actual, true
			}
		}
	}
	return "", false
}

func (t *Tap) routePull(x *exchange) {
	name := x.query("fromImage")
	if tag := x.query("tag"); tag != "" {
		name += ":" + tag
	}
	x.entry.Verb, x.entry.Image, x.entry.Detail = spec.Pull, name, name
	if _, ok := t.image(name); !ok {
		x.forbid("fetching the image %s", cmp.Or(name, x.query("fromSrc")))
		return
	}
	x.answer = &answer{http.StatusOK, map[string]string{"status": "Status: Image is up to date for " + name}}
}

func (t *Tap) routeImage(x *exchange, rest string) {
	if rest == "json" {
		x.edit = func(document any) any {
			return slices.DeleteFunc(array(document), func(image any) bool {
				return !slices.ContainsFunc(array(object(image)["RepoTags"]), func(tag any) bool {
					_, allowed := t.image(text(tag))
					return allowed
				})
			})
		}
		return
	}
	name, inspects := strings.CutSuffix(rest, "/json")
	actual, allowed := t.image(name)
	if !inspects || !allowed {
		x.refuse(http.StatusNotFound, "No such image: %s", name)
		return
	}
	x.entry.Verb, x.entry.Detail = "inspect image", name
	x.path = "/images/" + actual + "/json"
}
