// Package dockerapi is the suite's own line to a Docker engine: it finds the
// user's daemon, makes the test images, and removes what a run made.
//
// It speaks plain HTTP, not through an SDK, because the tap forwards calls on the
// same transport and must keep fields that no SDK knows.
package dockerapi

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/docker/go-connections/tlsconfig"
)

// Address says how to reach an engine.
type Address struct {
	// Host is unix://PATH or tcp://HOST:PORT.
	Host string
	// Certificates, if set, is a folder with ca.pem, cert.pem and key.pem.
	Certificates string
}

// Client calls one engine.
type Client struct {
	// Transport sends any http request to the engine, whatever its host.
	Transport *http.Transport
}

// NewClient does not connect yet.
func NewClient(a Address) (*Client, error) {
	network, address, _ := strings.Cut(a.Host, "://")
	if network != "unix" && network != "tcp" {
		return nil, errors.New("only unix:// and tcp:// addresses are supported, since the daemon must see this host's folders")
	}
	dial := new(net.Dialer).DialContext
	if network == "tcp" && a.Certificates != "" {
		config, err := tlsconfig.Client(tlsconfig.Options{
			CAFile: filepath.Join(a.Certificates, "ca.pem"), ExclusiveRootPools: true,
			CertFile: filepath.Join(a.Certificates, "cert.pem"), KeyFile: filepath.Join(a.Certificates, "key.pem"),
		})
		if err != nil {
			return nil, fmt.Errorf("reading the TLS files in %s: %w", a.Certificates, err)
		}
		dial = (&tls.Dialer{Config: config}).DialContext
	}
	return &Client{&http.Transport{
		DialContext:        func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx, network, address) },
		DisableCompression: true,
	}}, nil
}

// statusError is an answer of 400 or above.
type statusError struct {
	status  int
	message string
}

func (e statusError) Error() string { return e.message }

func hasStatus(err error, status int) bool {
	e, ok := errors.AsType[statusError](err)
	return ok && e.status == status
}

// IsRefusal says whether the engine answered, with an error.
func IsRefusal(err error) bool { return errors.As(err, new(statusError)) }

// IsNotFound says whether the engine answered 404.
func IsNotFound(err error) bool { return hasStatus(err, http.StatusNotFound) }

// Do makes one call. in is a reader or a value to send as JSON, and out takes
// the JSON answer. Either may be nil.
func (c *Client) Do(ctx context.Context, method, path string, in, out any) error {
	if err := c.do(ctx, method, path, in, out); err != nil {
		route, _, _ := strings.Cut(path, "?")
		return fmt.Errorf("%s %s: %w", method, route, err)
	}
	return nil
}

func (c *Client) do(ctx context.Context, method, path string, in, out any) error {
	body, isStream := in.(io.Reader)
	if in != nil && !isStream {
		encoded, err := json.Marshal(in)
		if err != nil {
			return err
		}
		body = bytes.NewReader(encoded)
	}
	request, err := http.NewRequestWithContext(ctx, method, "http://docker"+path, body)
	if err != nil {
		return err
	}
	if !isStream {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := c.Transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return err
	case response.StatusCode >= http.StatusBadRequest:
		refusal := struct{ Message string }{Message: response.Status}
		_ = json.Unmarshal(answer, &refusal)
		return statusError{response.StatusCode, refusal.Message}
	case out != nil:
		return json.Unmarshal(answer, out)
	default:
		return nil
	}
}

// filter is the query of a listing with one filter.
func filter(name, value string) string {
	encoded, _ := json.Marshal(map[string][]string{name: {value}})
	return "filters=" + url.QueryEscape(string(encoded))
}
