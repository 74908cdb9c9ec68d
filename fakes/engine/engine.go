// Package engine is an in-memory Docker Engine API.
//
// It keeps a daemon's books (containers, execs, volumes, networks, events and
// the files of archives) and never runs a command. A started container runs until it is stopped,
// unless a client attaches to it: then it exits 0. An exec ends at once, with
// status 0 and no output. A stop gives 143 with an init, and 137 without. With an
// init, a signal that ends sleep gives 128 plus its number; without, only KILL has
// an effect. What it does not model is answered 501, with [UnmodelledHeader].
//
// Logs are those of a command that only echoes plain words and sleeps. A health
// check is true or false, and runs at its interval in real time.
//
// Close the engine before its server, which would wait for the open waits and streams.
package engine

import (
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/hermes-conformance/hermes-conformance/fakes/internal/api"
)

// UnmodelledHeader is set on a 501 answer, and names the call or parameter
// that the engine does not model.
const UnmodelledHeader = api.UnmodelledHeader

const maxBody = 16 << 20

// Options describe the daemon that an [Engine] plays.
type Options struct {
	// Images are the names of the images that exist. No other can be pulled.
	Images []string
	// Bare names those of Images that have no default command, like an imported one.
	Bare []string
	// Quota plays an overlay2 daemon that accepts the size storage option.
	Quota bool
}

// An Engine serves the API under any /v1.NN prefix, or none. It is safe for
// concurrent use.
type Engine struct {
	quota  bool
	images []image
	routes *http.ServeMux
	closed chan struct{}
	close  sync.Once

	mu         sync.Mutex
	containers []*container // oldest first
	execs      map[string]*execution
	volumes    map[string]*volume
	networks   []*network
	bridges    int              // how many have had a subnet
	files      map[string]*file // by place
	past       []*notice
	coming     *notice
}

// New returns an engine with no containers.
func New(opts Options) *Engine {
	e := &Engine{
		quota:   opts.Quota,
		images:  newImages(opts.Images, opts.Bare),
		routes:  http.NewServeMux(),
		closed:  make(chan struct{}),
		execs:   map[string]*execution{},
		volumes: map[string]*volume{},
		files:   map[string]*file{},
		coming:  newNotice(),
	}
	for name, driver := range map[string]string{"bridge": "bridge", "host": "host", "none": "null"} {
		e.addNetwork(&network{Name: name, Driver: driver})
	}
	for pattern, h := range map[string]handler{
		"GET /_ping":                     ping,
		"GET /version":                   version,
		"GET /info":                      e.info,
		"GET /containers/json":           e.list,
		"POST /containers/create":        e.create,
		"GET /containers/{id}/json":      e.onContainer(e.inspect),
		"GET /containers/{path...}":      unknownContainerCall,
		"POST /containers/{id}/start":    e.onContainer(e.start),
		"POST /containers/{id}/stop":     e.onContainer(e.stop),
		"POST /containers/{id}/restart":  e.onContainer(e.restart),
		"POST /containers/{id}/kill":     e.kill,
		"POST /containers/{id}/pause":    e.onContainer(e.pause),
		"POST /containers/{id}/unpause":  e.onContainer(e.unpause),
		"POST /containers/{id}/rename":   e.onContainer(e.rename),
		"DELETE /containers/{id}":        e.onContainer(e.remove),
		"POST /containers/{id}/wait":     e.onContainer(e.wait),
		"POST /containers/{id}/attach":   e.onContainer(e.attach),
		"POST /containers/{id}/exec":     e.onContainer(e.createExec),
		"POST /exec/{id}/start":          e.onExec(e.startExec),
		"GET /exec/{id}/json":            e.onExec(inspectExec),
		"GET /images/json":               e.listImages,
		"GET /images/{path...}":          e.inspectImage,
		"POST /images/create":            e.pull,
		"GET /events":                    e.events,
		"GET /containers/{id}/logs":      e.onContainer(e.logs),
		"GET /containers/{id}/archive":   e.onContainer(e.getArchive),
		"PUT /containers/{id}/archive":   e.onContainer(e.putArchive),
		"GET /volumes":                   e.listVolumes,
		"POST /volumes/create":           e.createVolume,
		"GET /volumes/{name...}":         e.inspectVolume,
		"DELETE /volumes/{name...}":      e.removeVolume,
		"GET /networks":                  e.listNetworks,
		"GET /networks/{$}":              e.listNetworks,
		"POST /networks/create":          e.createNetwork,
		"GET /networks/{id...}":          e.onNetwork(e.inspectNetwork),
		"DELETE /networks/{id...}":       e.onNetwork(e.removeNetwork),
		"POST /networks/{id}/connect":    e.onConnection(e.connect),
		"POST /networks/{id}/disconnect": e.onConnection(e.disconnect),
		"GET /plugins/{id...}":           inspectPlugin,
		"GET /plugins":                   unknownCall,
		"/":                              unknownCall,
	} {
		e.routes.Handle(pattern, e.serve(h))
	}
	return e
}

// Close ends the waits, streams and health checks in progress. Call it before closing an
// [net/http/httptest.Server], which would wait for them.
func (e *Engine) Close() { e.close.Do(func() { close(e.closed) }) }

// ServeHTTP answers one API call.
func (e *Engine) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Api-Version", api.Version)
	w.Header().Set("Ostype", "linux")
	w.Header().Set("Docker-Experimental", "false")
	if rest, ok := strings.CutPrefix(r.URL.Path, "/v1."); ok {
		if minor, _, _ := strings.Cut(rest, "/"); minor != "" && strings.Trim(minor, "0123456789") == "" {
			http.StripPrefix("/v1."+minor, e.routes).ServeHTTP(w, r)
			return
		}
	}
	e.routes.ServeHTTP(w, r)
}

// A request has been read in full, so that no client can stall the engine's lock.
type request struct {
	*http.Request
	body []byte
}

// A handler runs under the engine's lock. The reply that it returns runs outside it.
type handler func(request) reply

type reply func(http.ResponseWriter)

func (e *Engine) serve(h handler) http.HandlerFunc {
	locked := func(r request) reply {
		e.mu.Lock()
		defer e.mu.Unlock()
		return h(r)
	}
	return func(w http.ResponseWriter, r *http.Request) {
		var body []byte
		var err error
		if r.Body != nil {
			body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
		}
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			unmodelled("a request body over 16 MiB")(w)
		} else if err != nil {
			refuse(http.StatusBadRequest, "reading the request: %v", err)(w)
		} else {
			locked(request{r, body})(w)
		}
	}
}

func (e *Engine) onContainer(h func(request, *container) reply) handler {
	return func(r request) reply {
		c, refusal := e.find(r.PathValue("id"))
		if refusal != nil {
			return refusal
		}
		return h(r, c)
	}
}

func (r request) param(name string) string { return r.URL.Query().Get(name) }

func (r request) flag(name string) bool {
	switch strings.ToLower(strings.TrimSpace(r.param(name))) {
	case "", "0", "no", "false", "none":
		return false
	}
	return true
}

type object = map[string]any

// answer encodes at once, while the caller still holds the lock.
func answer(status int, value any) reply {
	body, err := json.Marshal(value)
	if err != nil {
		return refuse(http.StatusInternalServerError, "encoding the answer: %v", err)
	}
	return func(w http.ResponseWriter) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = w.Write(append(body, '\n'))
	}
}

func empty(status int) reply {
	return func(w http.ResponseWriter) { w.WriteHeader(status) }
}

func refuse(status int, format string, args ...any) reply {
	return answer(status, object{"message": fmt.Sprintf(format, args...)})
}

func unmodelled(what string) reply {
	return func(w http.ResponseWriter) {
		w.Header().Set(UnmodelledHeader, strings.Trim(strconv.QuoteToASCII(what), `"`))
		refuse(http.StatusNotImplemented, "the fake engine does not model %s", what)(w)
	}
}

func unknownCall(r request) reply { return unmodelled(r.Method + " " + r.URL.Path) }

// unknownContainerCall also gets "docker inspect" of an image whose name has a
// slash, because that command first asks for a container of the name.
func unknownContainerCall(r request) reply {
	if name, ok := strings.CutSuffix(r.PathValue("path"), "/json"); ok {
		return refuse(http.StatusNotFound, "No such container: %s", name)
	}
	return unknownCall(r)
}

func newID() string {
	var id [32]byte
	_, _ = rand.Read(id[:])
	return hex.EncodeToString(id[:])
}
