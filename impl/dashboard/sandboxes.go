package dashboard

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"github.com/hermes-conformance/hermes-conformance/impl/sandbox"
)

const (
	listTimeout   = 15 * time.Second
	statusTimeout = 3 * time.Second
	statusMaxAge  = 2 * time.Second
	defaultLimit  = 100
	maxLimit      = 1000
)

// A Lister finds the sandboxes to show, as a [sandbox.Manager] does. It is
// called concurrently.
type Lister interface {
	List(context.Context, sandbox.ListOptions) ([]sandbox.Container, error)
}

// activity counts the running sandboxes for /api/status. It keeps each count
// briefly, so that anonymous polling cannot flood the daemon.
type activity struct {
	mu        sync.Mutex
	counted   time.Time
	running   int
	reachable bool
}

func (a *activity) count(ctx context.Context, sandboxes Lister) (running int, reachable bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if time.Since(a.counted) < statusMaxAge {
		return a.running, a.reachable
	}
	// Other visitors may be waiting for this count too.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), statusTimeout)
	defer cancel()
	all, err := sandboxes.List(ctx, sandbox.ListOptions{})
	for _, c := range all {
		if c.State == "running" {
			running++
		}
	}
	a.counted, a.running, a.reachable = time.Now(), running, err == nil
	return a.running, a.reachable
}

// status is public, so it holds no path, process id, name or error text.
func (s *Server) status(v *visit) {
	running, reachable := s.activity.count(v.r.Context(), s.options.Sandboxes)
	providers := []string{}
	if s.options.OIDC != nil {
		providers = append(providers, ProviderName)
	}
	if s.options.Password != nil {
		providers = append(providers, passwordProvider)
	}
	v.json(http.StatusOK, object{
		"version":          s.options.Version,
		"gateway_state":    nil,
		"active_sessions":  running,
		"daemon_reachable": reachable,
		"auth_required":    s.token == "",
		"auth_providers":   providers,
	})
}

func (s *Server) sessions(v *visit) {
	limit, offset, err := readWindow(v.r.URL.Query())
	if err != nil {
		v.problem(http.StatusBadRequest, err.Error())
		return
	}
	ctx, cancel := context.WithTimeout(v.r.Context(), listTimeout)
	defer cancel()
	all, err := s.options.Sandboxes.List(ctx, sandbox.ListOptions{})
	if err != nil {
		v.problem(http.StatusServiceUnavailable, "The sandboxes cannot be listed: "+err.Error())
		return
	}
	rest := all[min(offset, len(all)):]
	window := []object{}
	for _, c := range rest[:min(limit, len(rest))] {
		window = append(window, object{"id": c.Task, "profile": c.Profile, "container": c.ID, "state": c.State, "created": c.Created})
	}
	v.json(http.StatusOK, object{"sessions": window, "total": len(all), "limit": limit, "offset": offset})
}

func readWindow(query url.Values) (limit, offset int, err error) {
	limit = defaultLimit
	if query.Has("limit") {
		if limit, err = strconv.Atoi(query.Get("limit")); err != nil || limit < 1 || limit > maxLimit {
			return 0, 0, fmt.Errorf("limit must be a whole number from 1 to %d", maxLimit)
		}
	}
	if query.Has("offset") {
		if offset, err = strconv.Atoi(query.Get("offset")); err != nil || offset < 0 {
			return 0, 0, errors.New("offset must be a whole number from 0")
		}
	}
	return limit, offset, nil
}
