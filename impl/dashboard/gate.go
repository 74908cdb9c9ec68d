package dashboard

import (
	"crypto/rand"
	"crypto/subtle"
	"net/http"
	"net/url"
	"strings"
)

// TokenHeader is the request header that carries the token gate's credential.
const TokenHeader = "X-Hermes-Session-Token"

// isPublic is the one list of what anyone may read, under either gate.
func isPublic(path string) bool {
	switch path {
	case "/api/status",
		"/api/health",
		"/api/config/defaults",
		"/api/config/schema",
		"/api/model/info",
		"/api/dashboard/themes",
		"/api/dashboard/plugins":
		return true
	}
	return strings.HasPrefix(path, assetsPath)
}

// A gate stands before every path that is not public.
type gate interface {
	// isEntrance says whether path is one by which a visitor gets a credential.
	isEntrance(path string) bool
	// admit checks the credential. When it returns false it has sent the refusal.
	admit(v *visit) bool
}

// handle is the only way to a route. The gate and the route table see the same
// path, uncleaned, so that no spelling can mean one thing to each.
func (s *Server) handle(w http.ResponseWriter, r *http.Request) {
	setSafetyHeaders(w.Header())
	v := &visit{w: w, r: r}
	if !s.acceptsHost(r.Host) {
		v.problem(http.StatusBadRequest, "This dashboard answers only as 127.0.0.1, localhost or [::1]: the Host header names another host.")
		return
	}
	if err := v.readForwarding(); err != nil {
		v.problem(http.StatusBadRequest, err.Error())
		return
	}
	path := r.URL.Path
	if isPublic(path) || s.gate.isEntrance(path) || s.gate.admit(v) {
		s.routes.dispatch(v, path)
	}
}

// acceptsHost stops DNS rebinding, by which a web page could read the token of
// a loopback dashboard. Any port is accepted, for the sake of tunnels.
func (s *Server) acceptsHost(header string) bool {
	name := (&url.URL{Host: header}).Hostname()
	return !isLoopback(s.options.Host) || isLoopback(strings.ToLower(name))
}

// tokenGate admits whoever could read the page. Other web sites cannot.
type tokenGate struct{ token string }

func newTokenGate() tokenGate { return tokenGate{token: rand.Text()} }

func (tokenGate) isEntrance(path string) bool { return path == "/" }

func (g tokenGate) admit(v *visit) bool {
	if sameSecret(v.r.Header.Get(TokenHeader), g.token) || sameSecret(bearerToken(v.r), g.token) {
		return true
	}
	v.w.Header().Set("WWW-Authenticate", "Bearer")
	v.problem(http.StatusUnauthorized, "Unauthorized")
	return false
}

func bearerToken(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return token
}

// sameSecret compares in constant time. An empty secret matches nothing.
func sameSecret(given, secret string) bool {
	return secret != "" && subtle.ConstantTimeCompare([]byte(given), []byte(secret)) == 1
}
