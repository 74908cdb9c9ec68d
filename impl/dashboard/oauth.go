package dashboard

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"sync"
	"time"
)

// The cookies have Hermes' names, but hold random handles: the provider's
// tokens never leave the server.
const (
	sessionCookie = "hermes_session_at"
	renewalCookie = "hermes_session_rt"
	loginCookie   = "hermes_session_pkce"
	// attemptCookie marks a browser that was just sent straight to the provider.
	attemptCookie = "hermes_sso_attempt"
)

const (
	loginPath     = "/login"
	startPath     = "/auth/login"
	callbackPath  = "/auth/callback"
	logoutPath    = "/auth/logout"
	providersPath = "/api/auth/providers"
)

const (
	sessionLife = 12 * time.Hour
	maxSessions = 1024
	loginLife   = 10 * time.Minute
	maxLogins   = 4096
	attemptLife = time.Minute
)

// oauthGate admits the holders of sessions, which a login opens.
type oauthGate struct {
	// Either of these two may be nil.
	provider *provider
	account  *account
	logins   *store[pendingLogin]
	sessions *store[*session]
	log      *slog.Logger
	now      func() time.Time
	// autoLogin skips the login page, which offers only the one provider.
	autoLogin bool
	// landsOnPages turns a next in the API into "/".
	landsOnPages bool
}

// session is good while the provider's grant is. After that it takes the
// renewal cookie and the provider's consent to go on.
type session struct {
	user user

	mu           sync.Mutex // held during a renewal, because refresh tokens work once
	refreshToken string
	goodUntil    time.Time
}

func newOAuthGate(config *OIDC, account *account, log *slog.Logger) *oauthGate {
	return &oauthGate{
		provider: newProvider(config),
		account:  account,
		logins:   newStore[pendingLogin](loginLife, maxLogins),
		sessions: newStore[*session](sessionLife, maxSessions),
		log:      log,
		// Without its monotonic reading, time goes on while the machine sleeps.
		now: func() time.Time { return time.Now().Round(0) },
	}
}

func (g *oauthGate) addRoutes(table routes) {
	table[loginPath] = get(g.loginPage)
	table[startPath] = get(g.startLogin)
	table[callbackPath] = get(g.finishLogin)
	table[logoutPath] = route{http.MethodPost, g.logout}
	table[passwordPath] = route{http.MethodPost, g.passwordLogin}
	table[providersPath] = get(g.listProviders)
}

func (*oauthGate) isEntrance(path string) bool {
	switch path {
	case loginPath, startPath, callbackPath, logoutPath, passwordPath, providersPath:
		return true
	}
	return false
}

// handleOf derives the session cookie from the renewal cookie, so that the
// second can replace a lost first, and not the other way round.
func handleOf(renewal string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(renewal))) }

func (g *oauthGate) admit(v *visit) bool {
	if v.cookie(sessionCookie)+v.cookie(renewalCookie) == "" {
		g.greet(v)
		return false
	}
	who, err := g.resume(v)
	switch {
	case errors.Is(err, errRejected):
		g.endSession(v)
		v.clearCookies(sessionCookie, renewalCookie)
		sendToLogin(v, "session_expired", "invalid_or_expired_session")
	case err != nil:
		g.fail(v, err)
	default:
		v.user = &who
	}
	return err == nil
}

// greet answers a visitor without a session. One who comes back from an
// automatic login without one gets the page, or the redirects would never end.
func (g *oauthGate) greet(v *visit) {
	if g.autoLogin && !v.isAPI() {
		if v.cookie(attemptCookie) == "" {
			v.setCookie(attemptCookie, "1", attemptLife)
			v.redirect(startLink(v, v.r.URL.RequestURI()))
			return
		}
		v.clearCookies(attemptCookie)
	}
	sendToLogin(v, "unauthenticated", "no_cookie")
}

// resume finds the user of a session. It renews one whose grant has run out,
// or whose session cookie is gone.
func (g *oauthGate) resume(v *visit) (user, error) {
	if token := g.account.session(g.now(), v); token != "" {
		if token != v.cookie(sessionCookie) {
			v.setSession(token)
		}
		return user{subject: g.account.name, name: g.account.name, byPassword: true}, nil
	}
	renewal := v.cookie(renewalCookie)
	held, _ := g.sessions.get(g.now(), v.cookie(sessionCookie))
	renewable, _ := g.sessions.get(g.now(), handleOf(renewal))
	s := cmp.Or(held, renewable)
	if s == nil {
		return user{}, errRejected
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s == held && g.now().Before(s.goodUntil) {
		return s.user, nil
	}
	if s != renewable {
		return user{}, errRejected
	}
	if err := v.r.Context().Err(); err != nil {
		return user{}, err
	}
	// A browser that leaves now must not cost the session its new refresh token.
	grant, err := g.provider.renew(context.WithoutCancel(v.r.Context()), s.user, s.refreshToken)
	if errors.Is(err, errRejected) {
		g.log.Info("a session was not renewed", "cause", err, "subject", s.user.subject)
	}
	if err != nil {
		return user{}, err
	}
	s.refreshToken, s.goodUntil = grant.refreshToken, g.now().Add(grant.life)
	v.setCookie(sessionCookie, handleOf(renewal), sessionLife)
	v.setCookie(renewalCookie, renewal, sessionLife)
	return s.user, nil
}

// endSession voids both cookies, and returns the session that they named, if any.
func (g *oauthGate) endSession(v *visit) *session {
	if token := g.account.session(g.now(), v); token != "" {
		g.account.loggedOut.add(g.now(), token, true)
	}
	held, _ := g.sessions.take(g.now(), v.cookie(sessionCookie))
	renewable, _ := g.sessions.take(g.now(), handleOf(v.cookie(renewalCookie)))
	return cmp.Or(held, renewable)
}

// sendToLogin redirects a page, and tells an API client where the login is.
func sendToLogin(v *visit, code, reason string) {
	login := v.link(loginPath)
	if v.isAPI() {
		v.json(http.StatusUnauthorized, object{"error": code, "detail": "Unauthorized", "reason": reason, "login_url": login})
		return
	}
	v.redirect(login + "?" + url.Values{"next": {landing(v.r.URL.RequestURI())}}.Encode())
}

// fail keeps the cause for the log: it can name hosts that a visitor should not learn of.
func (g *oauthGate) fail(v *visit, err error) {
	g.log.Warn("login failed", "cause", err, "from", v.r.RemoteAddr)
	switch {
	case errors.Is(err, errNotAllowed):
		v.problem(http.StatusForbidden, "This account may not enter: it is not on the dashboard's list, or its email address is not verified.")
	case errors.Is(err, errRejected):
		v.problem(http.StatusBadRequest, "The login was cancelled or refused, took too long, or began in another browser. Please start again.")
	default:
		v.problem(http.StatusServiceUnavailable, "The identity provider is unavailable. The dashboard's log has the cause.")
	}
}
