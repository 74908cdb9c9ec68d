// Package dashboard serves a small web page and JSON API about sandboxes.
//
// One of two gates guards it. A dashboard on a loopback host, or in insecure
// mode, has the token gate: its page carries a token that the API asks for. On
// any other host it has the OAuth gate, and people log in with OpenID Connect or
// a password. Both gates read one list of public paths and deny all else by default.
package dashboard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/hermes-conformance/hermes-conformance/impl/internal/edition"
)

const (
	maxHeaderBytes = 32 << 10
	readTimeout    = 10 * time.Second
	writeTimeout   = time.Minute
	idleTimeout    = time.Minute
	shutdownGrace  = 5 * time.Second
)

// ErrNoProvider is returned by [New] for a host that needs the OAuth gate when
// there is no identity provider.
var ErrNoProvider = errors.New("no identity provider is configured")

// Options configures a [Server].
type Options struct {
	// Host is the host that the dashboard serves, which selects the gate. As for
	// [net.Listen], empty means every interface.
	Host string
	// Insecure selects the token gate on any host. Whoever can fetch the page
	// then gets the token. From edition 0.18.0 it only logs a warning.
	Insecure bool
	// Edition is the Hermes release to follow, such as "0.18.0" or "latest".
	// The default is 0.15.1.
	Edition string
	// OIDC and Password are the ways to log in. The OAuth gate requires one or both.
	OIDC     *OIDC
	Password *Password
	// Sandboxes is the source of what the dashboard shows. It is required.
	Sandboxes Lister
	// Version is the program's version, which anyone may read.
	Version string
	// Logger gets warnings, logins and logouts. Nil means [slog.Default].
	Logger *slog.Logger
}

// Server is a dashboard. Its token and its sessions end with the process.
type Server struct {
	options  Options
	gate     gate
	token    string
	routes   routes
	activity activity
}

// New checks the options and chooses the gate. It does not contact the identity
// provider, so a dashboard can start during an outage.
func New(options Options) (*Server, error) {
	options.Logger = cmp.Or(options.Logger, slog.Default())
	if options.Sandboxes == nil {
		return nil, errors.New("the dashboard needs a source of sandboxes")
	}
	if options.OIDC != nil {
		if err := options.OIDC.validate(); err != nil {
			return nil, err
		}
	}
	followed, err := edition.Parse(options.Edition)
	if err != nil {
		return nil, err
	}
	account, err := newAccount(options.Password)
	if err != nil {
		return nil, err
	}
	if options.Insecure && followed.NoBypass {
		options.Insecure = false
		options.Logger.Warn("insecure mode has no effect in this edition: every host but loopback needs a login", "edition", followed.Name)
	} else if options.Insecure {
		options.Logger.Warn("insecure mode: there is no login, and anyone who can reach the dashboard can read it", "host", options.Host)
	}
	s := &Server{options: options}
	s.routes = s.commonRoutes()
	if followed.Health {
		s.routes["/api/health"] = get(s.health)
	}
	switch {
	case options.Insecure || isLoopback(options.Host):
		gate := newTokenGate()
		s.gate, s.token = gate, gate.token
	case options.OIDC == nil && account == nil:
		return nil, fmt.Errorf("host %q needs a login: %w", options.Host, ErrNoProvider)
	default:
		gate := newOAuthGate(options.OIDC, account, options.Logger)
		gate.autoLogin, gate.landsOnPages = followed.AutoLogin && account == nil, followed.LandsOnPages
		gate.addRoutes(s.routes)
		s.gate = gate
	}
	return s, nil
}

// Token is the credential of the token gate, to be sent in [TokenHeader] or as
// a bearer token. It is empty under the OAuth gate.
func (s *Server) Token() string { return s.token }

// Serve answers on listener until ctx ends, gives the requests in flight five
// seconds to finish, and returns nil. It closes the listener.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := s.httpServer()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	defer server.Close()

	select {
	case err := <-failed:
		return fmt.Errorf("serving the dashboard: %w", err)
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if err := server.Shutdown(grace); err != nil {
		s.options.Logger.Warn("dropping the connections that outlasted the shutdown", "grace", shutdownGrace)
	}
	if err := <-failed; !errors.Is(err, http.ErrServerClosed) {
		return fmt.Errorf("stopping the dashboard: %w", err)
	}
	return nil
}

func (s *Server) httpServer() *http.Server {
	return &http.Server{
		Handler:        http.HandlerFunc(s.handle),
		MaxHeaderBytes: maxHeaderBytes,
		ReadTimeout:    readTimeout,
		WriteTimeout:   writeTimeout,
		IdleTimeout:    idleTimeout,
		ErrorLog:       slog.NewLogLogger(s.options.Logger.Handler(), slog.LevelWarn),
	}
}

// InsecureFromEnv reads HERMES_DASHBOARD_INSECURE through getenv, which is
// usually [os.Getenv]. A value that is neither a clear yes nor a clear no is an
// error.
func InsecureFromEnv(getenv func(string) string) (bool, error) {
	const name = "HERMES_DASHBOARD_INSECURE"
	value := getenv(name)
	switch strings.ToLower(strings.TrimSpace(value)) {
	case "1", "true", "yes", "on":
		return true, nil
	case "", "0", "false", "no", "off":
		return false, nil
	}
	return false, fmt.Errorf("%s is %q: use 1 to serve without a login, or 0", name, value)
}

func isLoopback(host string) bool {
	return host == "127.0.0.1" || host == "localhost" || host == "::1"
}
