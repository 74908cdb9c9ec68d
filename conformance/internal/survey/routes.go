package survey

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// The hosts that engage each gate.
const (
	tokenHost = "127.0.0.1"
	oauthHost = "dashboard.example.test"
)

// openRoutes says of each route that a gate lets through without a credential which gates do.
func (s Subject) openRoutes(ctx context.Context) (values, error) {
	if err := s.declares(protocol.FeatureRoutes); err != nil {
		return nil, err
	}
	token, err := s.observe(ctx, func(ctx context.Context, v visit) (values, error) { return v.tryRoutes(ctx, tokenHost) })
	if err != nil {
		return nil, err
	}
	open, err := s.observe(ctx, func(ctx context.Context, v visit) (values, error) { return v.tryRoutes(ctx, oauthHost) })
	if err != nil {
		return nil, err
	}
	for route := range open {
		open[route] = "open under the OAuth gate"
	}
	for route := range token {
		if open[route] == "" {
			open[route] = "open under the token gate"
		} else {
			open[route] = "open under both gates"
		}
	}
	return open, nil
}

// listRoutes serves the dashboard, and stubs every handler.
func (v visit) listRoutes(ctx context.Context, host string) (string, []protocol.Route, error) {
	params := protocol.ServeParams{Host: host, Marker: "marker"}
	if host == oauthHost {
		provider, _, err := v.IdentityProvider()
		if err != nil {
			return "", nil, err
		}
		params.Provider = &provider
	}
	var served protocol.ServeResult
	if err := v.agent.Call(ctx, protocol.OpServe, params, &served); err != nil {
		return "", nil, fmt.Errorf("serving the dashboard failed: %w", err)
	}
	v.Conceal(served.Token)
	port := regexp.MustCompile(`^http://127\.0\.0\.1:(\d+)/?$`).FindStringSubmatch(served.URL)
	if port == nil {
		return "", nil, fmt.Errorf("the dashboard's URL %q is not of the form http://127.0.0.1:PORT", served.URL)
	}
	var listed protocol.RoutesResult
	if err := v.agent.Call(ctx, protocol.OpRoutes, protocol.RoutesParams{}, &listed); err != nil {
		return "", nil, fmt.Errorf("listing the routes failed: %w", err)
	}
	if len(listed.Routes) == 0 {
		return "", nil, errors.New("the adapter listed no route")
	}
	return port[1], listed.Routes, withinLimit("routes", len(listed.Routes))
}

func (v visit) tryRoutes(ctx context.Context, host string) (values, error) {
	port, routes, err := v.listRoutes(ctx, host)
	if err != nil {
		return nil, err
	}
	// A transport alone follows no redirect, and this one knows no proxy.
	transport := &http.Transport{DisableKeepAlives: true}
	parameter := regexp.MustCompile(`\{[^{}]*\}`)
	open := values{}
	for _, route := range routes {
		target := url.URL{Scheme: "http", Host: net.JoinHostPort(tokenHost, port), Path: parameter.ReplaceAllString(route.Path, "1")}
		for _, method := range route.Methods {
			request, err := http.NewRequestWithContext(ctx, method, target.String(), nil)
			if err != nil {
				return nil, err
			}
			request.Host = net.JoinHostPort(host, port)
			response, err := transport.RoundTrip(request)
			if err != nil {
				return nil, fmt.Errorf("%s %s got no answer: %w", method, route.Path, err)
			}
			response.Body.Close()
			if !turnedAway(response) {
				open[route.Path+" "+strings.ToUpper(method)] = "open"
			}
		}
	}
	return open, nil
}

func turnedAway(r *http.Response) bool {
	location, err := r.Location()
	toLogin := err == nil && r.StatusCode/100 == 3 && slices.Contains([]string{"/login", "/auth/login"}, location.Path)
	return toLogin || r.StatusCode == http.StatusUnauthorized || r.StatusCode == http.StatusForbidden
}
