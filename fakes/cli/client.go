package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/hermes-conformance/hermes-conformance/fakes/internal/api"
)

const maxErrorBody = 1 << 20

type connection struct {
	host      string
	connect   sync.Once
	transport *http.Transport
}

// A call has no version prefix, which every daemon takes as its own version.
// That saves the round trip in which the real command negotiates one.
type call struct {
	method  string
	path    string
	query   url.Values
	body    any
	archive io.Reader // in place of a body
	upgrade bool
}

func get(path string, query url.Values) call {
	return call{method: http.MethodGet, path: path, query: query}
}

func post(path string, query url.Values, body any) call {
	return call{method: http.MethodPost, path: path, query: query, body: body}
}

func containerPath(ref, verb string) string {
	return "/containers/" + strings.TrimPrefix(strings.TrimSpace(ref), "/") + verb
}

func (s *session) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	if s.Dial != nil {
		return s.Dial(ctx)
	}
	network, address, _ := strings.Cut(s.host, "://")
	if s.host == "" {
		return nil, messagef("Cannot connect to the Docker daemon: %s is not set, and the fake CLI has no default", s.hostVariable())
	}
	if network != "unix" && network != "tcp" {
		return nil, s.unmodelled("--host " + s.host)
	}
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil && !s.Podman {
		return nil, messagef("Cannot connect to the Docker daemon at %s. Is the docker daemon running?", s.host)
	}
	if err != nil {
		return nil, fmt.Errorf("unable to connect to Podman socket: %w", err)
	}
	return conn, nil
}

func (s *session) disconnect() {
	if s.transport != nil {
		s.transport.CloseIdleConnections()
	}
}

// open makes a call and returns its answer as soon as the headers arrive.
func (s *session) open(ctx context.Context, c call) (*http.Response, error) {
	if strings.HasPrefix(c.path+"/", "/containers//") {
		return nil, errors.New("invalid container name or ID: value is empty")
	}
	req, err := c.request(ctx)
	if err != nil {
		return nil, err
	}
	s.connect.Do(func() { s.transport = &http.Transport{DialContext: s.dial, DisableCompression: true} })
	resp, err := s.transport.RoundTrip(req)
	if _, worded := errors.AsType[message](err); err != nil && !worded {
		return nil, fmt.Errorf("error during connect: %w", err)
	} else if err != nil {
		return nil, err
	}
	if resp.StatusCode < http.StatusMultipleChoices || resp.StatusCode == http.StatusNotModified {
		return resp, nil
	}
	defer resp.Body.Close()
	if what := resp.Header.Get(api.UnmodelledHeader); what != "" {
		s.notify(what)
	}
	text, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody))
	refusal := struct{ Message string }{string(text)}
	_ = json.Unmarshal(text, &refusal) // Plain text stays as it is.
	if refusal.Message == "" {
		refusal.Message = resp.Status
	}
	return nil, &apiError{resp.StatusCode, strings.TrimSpace(refusal.Message)}
}

func (c call) request(ctx context.Context) (*http.Request, error) {
	var body []byte
	if c.body != nil {
		var err error
		if body, err = json.Marshal(c.body); err != nil {
			return nil, err
		}
	}
	target := url.URL{Scheme: "http", Host: "docker", Path: c.path, RawQuery: c.query.Encode()}
	var content io.Reader = bytes.NewReader(body)
	if c.archive != nil {
		content = io.NopCloser(c.archive) // The transport would close it.
	}
	req, err := http.NewRequestWithContext(ctx, c.method, target.String(), content)
	if err != nil {
		return nil, err
	}
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	if c.upgrade {
		req.Header.Set("Connection", "Upgrade")
		req.Header.Set("Upgrade", "tcp")
	}
	return req, nil
}

// do makes a call and decodes its answer into result, unless that is nil.
func (s *session) do(ctx context.Context, c call, result any) error {
	resp, err := s.open(ctx, c)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err == nil && result != nil {
		err = decode(body, result)
	}
	if err != nil {
		return fmt.Errorf("reading the answer to %s %s: %w", c.method, c.path, err)
	}
	return nil
}

// decode keeps numbers as they were written, so that templates print them so.
func decode(data []byte, target any) error {
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	return d.Decode(target)
}
