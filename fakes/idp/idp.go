// Package idp is an OpenID Connect issuer for tests. It listens on loopback,
// knows a confidential client, a public one and one user, and approves that user
// without a prompt.
//
// It is strict about what a client must get right: the client secret, S256
// PKCE, the redirect URI, and the single use of codes and refresh tokens.
//
// A test that adds "quirk" to the query of an authorization makes that login
// behave as at some real provider:
//
//	verified-in-userinfo  The ID token lacks email_verified, as at Okta.
//	no-offline-access     That scope is refused, as at Authelia.
//	no-renewal:CODE       A renewal gets 400 and CODE, such as Dex's invalid_request.
//
// These spoil the login's ID tokens: wrong-issuer, wrong-audience, wrong-key,
// unsigned and expired.
//
// A test that has only the issuer's URL steers it by these:
//
//	GET  /test/id-token?quirk=Q    An ID token for both clients, with no login.
//	GET  /test/user-agents?path=P  The User-Agent of each request for P so far, as JSON.
//	POST /test/discovery?quirk=Q   From now on the discovery document is "moved" behind a
//	                               redirect, names the "wrong-issuer", or has an
//	                               authorization endpoint that is "plain-http" off loopback.
package idp

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-jose/go-jose/v4"
)

// Provider is a running issuer. Its methods are safe for concurrent use.
type Provider struct {
	issuer string
	secret string
	key    jose.JSONWebKey
	server *http.Server

	down       atomic.Bool
	unverified atomic.Bool

	mu      sync.Mutex
	codes   map[string]authorization
	access  map[string]*grant
	refresh map[string]*grant

	visits         []visit
	discoveryQuirk string
}

const discoveryPath = "/.well-known/openid-configuration"

// otherIssuer is in a domain that never resolves.
const otherIssuer = "http://issuer.invalid"

// Start serves a new issuer, with a key and a client secret of its own, on a
// free port of 127.0.0.1.
func Start() (*Provider, error) {
	// An RSA key would take a hundred times as long to make.
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, fmt.Errorf("making the issuer's key: %w", err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("starting the issuer: %w", err)
	}
	p := &Provider{
		issuer:  "http://" + listener.Addr().String(),
		secret:  rand.Text(),
		key:     jose.JSONWebKey{Key: key, KeyID: rand.Text(), Algorithm: string(jose.ES256), Use: "sig"},
		codes:   map[string]authorization{},
		access:  map[string]*grant{},
		refresh: map[string]*grant{},
	}
	p.server = &http.Server{Handler: p.routes(), ReadHeaderTimeout: time.Minute}
	go func() { _ = p.server.Serve(listener) }() // It ends with Close.
	return p, nil
}

// Issuer is the issuer's URL, under which its discovery document is found.
func (p *Provider) Issuer() string { return p.issuer }

// ClientID names the confidential client.
func (p *Provider) ClientID() string { return "hermes-dashboard" }

// ClientSecret is that client's secret.
func (p *Provider) ClientSecret() string { return p.secret }

// PublicClientID names the client that has no secret.
func (p *Provider) PublicClientID() string { return "hermes-dashboard-public" }

// User is the email address of the one user.
func (p *Provider) User() string { return "user@example.test" }

// Subject is that user's "sub" claim.
func (p *Provider) Subject() string { return "user-1" }

// SetDown starts or ends an outage, during which every request gets a 503.
// Codes and tokens outlive it.
func (p *Provider) SetDown(down bool) { p.down.Store(down) }

// SetVerified sets the user's "email_verified" claim, which starts as true.
func (p *Provider) SetVerified(verified bool) { p.unverified.Store(!verified) }

// Close stops the issuer and drops its connections.
func (p *Provider) Close() { _ = p.server.Close() }

func (p *Provider) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+discoveryPath, p.discovery)
	mux.HandleFunc("GET /moved"+discoveryPath, p.discovery)
	mux.HandleFunc("GET /jwks", p.jwks)
	mux.HandleFunc("GET /authorize", p.authorize)
	mux.HandleFunc("POST /token", p.asClient(p.token))
	mux.HandleFunc("POST /revoke", p.asClient(p.revoke))
	mux.HandleFunc("GET /userinfo", p.userinfo)
	mux.HandleFunc("POST /userinfo", p.userinfo)
	controls := p.controls()
	return p.noting(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasPrefix(r.URL.Path, "/test/"):
			controls.ServeHTTP(w, r)
		case p.down.Load():
			refuse(w, http.StatusServiceUnavailable, "temporarily_unavailable", "the issuer is down")
		default:
			mux.ServeHTTP(w, r)
		}
	})
}

func (p *Provider) discovery(w http.ResponseWriter, r *http.Request) {
	document := map[string]any{
		"issuer":                                p.issuer,
		"authorization_endpoint":                p.issuer + "/authorize",
		"token_endpoint":                        p.issuer + "/token",
		"userinfo_endpoint":                     p.issuer + "/userinfo",
		"revocation_endpoint":                   p.issuer + "/revoke",
		"jwks_uri":                              p.issuer + "/jwks",
		"scopes_supported":                      []string{"openid", "email", "profile", "offline_access"},
		"response_types_supported":              []string{"code"},
		"grant_types_supported":                 []string{"authorization_code", "refresh_token"},
		"subject_types_supported":               []string{"public"},
		"code_challenge_methods_supported":      []string{"S256"},
		"id_token_signing_alg_values_supported": []string{p.key.Algorithm},
		"token_endpoint_auth_methods_supported": []string{"client_secret_basic", "client_secret_post", "none"},
	}
	p.mu.Lock()
	quirk := p.discoveryQuirk
	p.mu.Unlock()
	switch {
	case quirk == "moved" && r.URL.Path == discoveryPath:
		http.Redirect(w, r, "/moved"+discoveryPath, http.StatusFound)
		return
	case quirk == "wrong-issuer":
		document["issuer"] = otherIssuer
	case quirk == "plain-http":
		document["authorization_endpoint"] = otherIssuer + "/authorize"
	}
	answer(w, http.StatusOK, document)
}

func (p *Provider) jwks(w http.ResponseWriter, _ *http.Request) {
	answer(w, http.StatusOK, jose.JSONWebKeySet{Keys: []jose.JSONWebKey{p.key.Public()}})
}

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // It fails only when the client has gone.
}

func refuse(w http.ResponseWriter, status int, code, why string) {
	answer(w, status, map[string]string{"error": code, "error_description": why})
}
