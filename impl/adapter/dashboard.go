package adapter

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"

	"github.com/hermes-conformance/hermes-conformance/impl/dashboard"
	"github.com/hermes-conformance/hermes-conformance/impl/sandbox"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// serve starts a dashboard that lasts as long as the adapter. The marker is the
// task of a real sandbox, so it reaches /api/sessions by way of the engine.
func (a *agent) serve(ctx context.Context, p protocol.ServeParams) (protocol.ServeResult, error) {
	manager, _, err := a.loaded()
	if err != nil {
		return protocol.ServeResult{}, err
	}
	server, err := a.newDashboard(p, manager)
	if err != nil {
		return protocol.ServeResult{}, err
	}
	if _, err := manager.Open(ctx, sandbox.Task{ID: p.Marker}); err != nil {
		return protocol.ServeResult{}, fmt.Errorf("opening the marker's sandbox: %w", err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return protocol.ServeResult{}, err
	}
	go func() {
		if err := server.Serve(ctx, listener); err != nil {
			a.log.Error("the dashboard stopped", "cause", err)
		}
	}()

	a.mu.Lock()
	a.served = server
	a.mu.Unlock()
	result := protocol.ServeResult{URL: "http://" + listener.Addr().String(), AssetPath: "/assets/app.js"}
	if p.Provider != nil {
		result.Provider = dashboard.ProviderName
	}
	if server.Token() != "" {
		result.TokenHeader, result.Token = dashboard.TokenHeader, server.Token()
	}
	return result, nil
}

// routes replaces no handler, since none changes anything outside the process.
func (a *agent) routes(context.Context, protocol.RoutesParams) (result protocol.RoutesResult, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.served == nil {
		return result, errors.New("there is no dashboard yet")
	}
	for path, method := range a.served.Routes() {
		result.Routes = append(result.Routes, protocol.Route{Path: path, Methods: []string{method}})
	}
	return result, nil
}

func (a *agent) newDashboard(p protocol.ServeParams, manager *sandbox.Manager) (*dashboard.Server, error) {
	insecure, err := dashboard.InsecureFromEnv(os.Getenv)
	if err != nil {
		return nil, err
	}
	options := dashboard.Options{Host: p.Host, Insecure: insecure || p.Insecure, Edition: a.edition, Sandboxes: manager, Version: a.version, Logger: a.log}
	options.Password = dashboard.PasswordFromEnv(os.Getenv)
	if idp := p.Provider; idp != nil {
		options.OIDC = &dashboard.OIDC{Issuer: idp.Issuer, ClientID: idp.ClientID, ClientSecret: idp.ClientSecret, Allow: []string{idp.User}}
	}
	return dashboard.New(options)
}
