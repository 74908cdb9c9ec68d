// Package tap is the Docker Engine API proxy between an implementation and the
// engine. It keeps the journal, injects faults, reports chosen times, and
// confines the implementation to the containers, volumes and networks of one check.
package tap

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/dockerapi"
	"github.com/hermes-conformance/hermes-conformance/fakes/engine"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

const (
	// maxBody limits the JSON of one request.
	maxBody = 16 << 20
	// createWait is how long the end of a check waits for a create in flight.
	createWait = 20 * time.Second
)

// Options describe the check that a Tap serves.
type Options struct {
	Engine *dockerapi.Client
	// Run and Check are the values of the labels that mark its containers.
	Run, Check string
	// Dir is the only folder that can be mounted. Its path has no links.
	Dir string
	// Images maps each name that the implementation may use to an image that
	// the engine has.
	Images map[string]string
}

// Tap is an http.Handler.
type Tap struct {
	Options
	// life ends with the check. A call that changes something runs on it, so
	// that, as on a daemon, it completes though its caller gives up.
	life  context.Context
	close context.CancelFunc
	// creating is held for reading by each create in flight.
	creating                sync.RWMutex
	networkTurn             sync.Mutex
	madeVolume, madeNetwork atomic.Bool

	mu         sync.Mutex
	journal    []*Entry
	traps      []*trap
	containers map[string]*owned
	execs      map[string]string
	networks   map[string]string // names by id
	unmodelled []string
}

// New returns a tap that no container has passed yet.
func New(o Options) *Tap {
	t := &Tap{Options: o, containers: map[string]*owned{}, execs: map[string]string{}, networks: map[string]string{}}
	t.life, t.close = context.WithCancel(context.Background())
	return t
}

// Close drops the calls that are held or in flight. It waits for creates, which
// the engine would otherwise finish after the cleanup.
func (t *Tap) Close() {
	t.close()
	t.creating.Lock()
	defer t.creating.Unlock()
}

// exchange is one call on its way through the tap.
type exchange struct {
	// request is sent on to the engine, after any edits.
	request *http.Request
	// version is the /v1.NN prefix, if any, and path is the rest.
	version, path string
	entry         Entry
	// answer, if set, is given without asking the engine.
	answer *answer
	// edit, if set, changes the JSON of a successful response.
	edit func(document any) any
	// stream, if set, rewrites a successful response as it comes.
	stream func(from io.Reader, to io.Writer) error
	// creates marks a call that makes something on the engine.
	creates bool
	// turn, if set, is held while the engine has the call.
	turn *sync.Mutex
	// mayMiss marks a call whose 404 is no problem: a bare "docker inspect" tries every kind of object.
	mayMiss bool
}

type answer struct {
	status int
	body   any
}

func (x *exchange) refuse(status int, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	x.answer = &answer{status, map[string]string{"message": message}}
	x.entry.Problem = message
}

func (x *exchange) forbid(format string, args ...any) {
	x.refuse(http.StatusForbidden, "the conformance suite does not allow "+format, args...)
}

func (t *Tap) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	x := &exchange{request: r.Clone(r.Context()), path: r.URL.Path}
	if version, rest, ok := strings.Cut(strings.TrimPrefix(x.path, "/"), "/"); ok && strings.HasPrefix(version, "v1.") {
		x.version, x.path = "/"+version, "/"+rest
	}
	t.route(x)
	if x.entry.Container != "" {
		x.entry.Probe = t.own(x.entry.Container).probe
	}
	entry := t.record(x.entry)
	if x.answer == nil {
		t.applyFaults(x)
	}
	if x.answer != nil {
		t.finish(entry, x, x.answer.status)
		writeJSON(w, x.answer.status, x.answer.body)
		return
	}
	t.forward(w, x, entry)
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func (t *Tap) forward(w http.ResponseWriter, x *exchange, entry *Entry) {
	if x.turn != nil {
		x.turn.Lock()
		defer x.turn.Unlock()
	}
	if x.creates {
		t.creating.RLock()
		defer t.creating.RUnlock()
	}
	ctx, cancel := t.contextOf(x)
	defer cancel()
	proxy := httputil.ReverseProxy{
		Transport:     t.Engine.Transport,
		FlushInterval: -1,
		ErrorLog:      log.New(io.Discard, "", 0),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = "http", "docker"
			r.Out.URL.Path, r.Out.URL.RawPath = x.version+x.path, ""
		},
		ModifyResponse: func(response *http.Response) error {
			err := t.rewriteResponse(x, response)
			t.finish(entry, x, response.StatusCode)
			return err
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			x.entry.Problem = err.Error()
			t.finish(entry, x, http.StatusBadGateway)
			writeJSON(w, http.StatusBadGateway, map[string]string{"message": err.Error()})
		},
	}
	proxy.ServeHTTP(w, x.request.WithContext(ctx))
}

// contextOf says how long the engine has for a call.
func (t *Tap) contextOf(x *exchange) (context.Context, context.CancelFunc) {
	if x.creates && t.life.Err() == nil {
		ctx, cancel := context.WithCancel(context.Background())
		context.AfterFunc(t.life, func() { time.AfterFunc(createWait, cancel) })
		return ctx, cancel
	}
	ctx, cancel := context.WithCancel(t.life)
	if !changes(x.entry.Verb) {
		context.AfterFunc(x.request.Context(), cancel)
	}
	return ctx, cancel
}

func changes(verb spec.Verb) bool {
	switch verb {
	case spec.Create, spec.Start, spec.Stop, spec.Kill, spec.Restart, spec.Pause, spec.Unpause, spec.Remove:
		return true
	default:
		return false
	}
}

func (t *Tap) rewriteResponse(x *exchange, response *http.Response) error {
	if what := response.Header.Get(engine.UnmodelledHeader); what != "" {
		t.mu.Lock()
		t.unmodelled = append(t.unmodelled, what)
		t.mu.Unlock()
	}
	failed := response.StatusCode >= http.StatusBadRequest
	if !failed && x.stream != nil {
		pipe(response, x.stream)
	}
	if !failed && x.edit == nil {
		return nil
	}
	body, err := io.ReadAll(response.Body)
	response.Body.Close()
	if err != nil {
		return err
	}
	document, parseErr := decode(body)
	switch {
	case x.mayMiss && response.StatusCode == http.StatusNotFound:
	case failed:
		x.entry.Problem = t.shownName(text(object(document)["message"]))
	case parseErr == nil:
		if body, err = json.Marshal(x.edit(document)); err != nil {
			return err
		}
	}
	body = t.unprefix(body)
	response.Body = io.NopCloser(bytes.NewReader(body))
	response.ContentLength = int64(len(body))
	response.Header.Set("Content-Length", strconv.Itoa(len(body)))
	return nil
}

// pipe passes a response's body through rewrite. The end of the call's context ends that.
func pipe(response *http.Response, rewrite func(io.Reader, io.Writer) error) {
	from := response.Body
	shown, to := io.Pipe()
	go func() {
		defer from.Close()
		to.CloseWithError(rewrite(from, to))
	}()
	response.Body, response.ContentLength = shown, -1
	response.Header.Del("Content-Length")
}

// decode keeps every field and number as it is, known to the suite or not.
func decode(data []byte) (document any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err = decoder.Decode(&document)
	return document, err
}

func object(value any) map[string]any {
	m, _ := value.(map[string]any)
	return m
}

func array(value any) []any {
	a, _ := value.([]any)
	return a
}

func text(value any) string {
	s, _ := value.(string)
	return s
}

// field returns a field of a request, and leaves it under this spelling. The
// engine reads names in any case.
func field(m map[string]any, name string) any {
	for key, value := range m {
		if key != name && strings.EqualFold(key, name) {
			delete(m, key)
			m[name] = value
		}
	}
	return m[name]
}

func set(m map[string]any, name string, value any) {
	field(m, name)
	m[name] = value
}

// readBody decodes the request's JSON into typed, and leaves it to be sent on.
func (x *exchange) readBody(typed any) (body []byte, ok bool) {
	body, err := io.ReadAll(io.LimitReader(x.request.Body, maxBody+1))
	if len(body) > maxBody {
		x.forbid("a request of more than %d MiB", maxBody>>20)
		return nil, false
	}
	if err == nil {
		err = json.Unmarshal(body, typed)
	}
	if err != nil {
		x.refuse(http.StatusBadRequest, "invalid JSON: %v", err)
		return nil, false
	}
	x.setBody(body)
	return body, true
}

func (x *exchange) setBody(body []byte) {
	x.request.Body = io.NopCloser(bytes.NewReader(body))
	x.request.ContentLength, x.request.TransferEncoding = int64(len(body)), nil
}

// setJSON takes a value that was decoded from JSON, and so encodes.
func (x *exchange) setJSON(value any) {
	body, _ := json.Marshal(value)
	x.setBody(body)
}

func (x *exchange) query(name string) string { return x.request.URL.Query().Get(name) }

func (x *exchange) setQuery(name, value string) {
	query := x.request.URL.Query()
	query.Set(name, value)
	x.request.URL.RawQuery = query.Encode()
}
