package dashboard

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/oauth2"
)

// pendingLogin ties the provider's answer to the browser that asked for it.
type pendingLogin struct {
	state, nonce, verifier string
	redirectURI, next      string
	// offline asks for a refresh token, which some providers refuse some clients.
	offline bool
}

// wasDenied stays in the login cookie after access_denied. That is a visitor's own
// no, or that of Okta's policy to a scope, so the next try leaves out offline_access.
const wasDenied = "denied"

// maxHostBytes is the longest DNS name with a port.
const maxHostBytes = 253 + len(":65535")

func (g *oauthGate) listProviders(v *visit) {
	var providers []object
	if g.provider != nil {
		providers = append(providers, object{"name": ProviderName, "display_name": g.provider.displayName(), "supports_password": false})
	}
	if g.account != nil {
		providers = append(providers, object{"name": passwordProvider, "display_name": "Password", "supports_password": true})
	}
	v.json(http.StatusOK, object{"providers": providers})
}

func (g *oauthGate) loginPage(v *visit) {
	data := pageData{Title: "Log in", Password: g.account != nil, Next: landing(v.r.URL.Query().Get("next"))}
	if g.provider != nil {
		data.Provider, data.LoginURL = g.provider.displayName(), startLink(v, data.Next)
	}
	v.page(http.StatusOK, "login", data)
}

// arrival is the link at which a login that asked for next ends.
func (g *oauthGate) arrival(v *visit, next string) string {
	next = landing(next)
	if path, _, _ := strings.Cut(next, "?"); g.landsOnPages && strings.HasPrefix(path+"/", "/api/") {
		next = "/"
	}
	return v.link(next)
}

func startLink(v *visit, next string) string {
	return v.link(startPath) + "?" + url.Values{"provider": {ProviderName}, "next": {landing(next)}}.Encode()
}

func (g *oauthGate) startLogin(v *visit) {
	query := v.r.URL.Query()
	if g.account != nil && query.Get("provider") == passwordProvider {
		v.redirect(v.link(loginPath) + "?" + url.Values{"next": {landing(query.Get("next"))}}.Encode())
		return
	}
	if g.provider == nil || query.Get("provider") != ProviderName {
		v.problem(http.StatusNotFound, "There is no such identity provider. "+providersPath+" lists them.")
		return
	}
	if v.r.Host == "" || len(v.r.Host) > maxHostBytes {
		v.problem(http.StatusBadRequest, "A login needs a Host header that names this dashboard.")
		return
	}
	next := strings.Clone(landing(query.Get("next"))) // A substring would keep the whole request alive.
	g.sendToProvider(v, next, v.cookie(loginCookie) != wasDenied)
}

func (g *oauthGate) sendToProvider(v *visit, next string, offline bool) {
	at, err := g.provider.discover(v.r.Context())
	if err != nil {
		g.fail(v, err)
		return
	}
	handle, login := rand.Text(), pendingLogin{
		state:       rand.Text(),
		nonce:       rand.Text(),
		verifier:    oauth2.GenerateVerifier(),
		redirectURI: v.absoluteLink(callbackPath),
		next:        next,
		offline:     offline && at.listsOffline,
	}
	g.logins.add(g.now(), handle, login)
	v.setCookie(loginCookie, handle, loginLife)
	v.redirect(g.provider.authorizeURL(at, login))
}

func (g *oauthGate) finishLogin(v *visit) {
	login, err := g.claimLogin(v)
	if err != nil {
		g.fail(v, err)
		return
	}
	who, grant, err := g.provider.redeem(v.r.Context(), login, v.r.URL.Query())
	if login.offline && mayBeAboutScope(err) {
		g.log.Warn("the provider refused a login, so it starts again without offline_access", "cause", err)
		g.sendToProvider(v, login.next, false)
		return
	}
	if login.offline && v.r.URL.Query().Get("error") == "access_denied" {
		v.setCookie(loginCookie, wasDenied, loginLife)
	} else {
		v.clearCookies(loginCookie)
	}
	if err != nil {
		g.fail(v, err)
		return
	}
	g.openSession(v, who, grant)
	if g.autoLogin {
		v.clearCookies(attemptCookie)
	}
	g.log.Info("logged in", "subject", who.subject, "email", who.email, "from", v.r.RemoteAddr)
	v.redirect(g.arrival(v, login.next))
}

// claimLogin uses up the login that a callback answers. A callback with a wrong
// state leaves it, so that another site cannot cancel a login.
func (g *oauthGate) claimLogin(v *visit) (pendingLogin, error) {
	handle, query := v.cookie(loginCookie), v.r.URL.Query()
	login, found := g.logins.get(g.now(), handle)
	if !found {
		return login, fmt.Errorf("%w: the login cookie is missing, used or expired", errRejected)
	}
	if !sameSecret(query.Get("state"), login.state) {
		return login, fmt.Errorf("%w: the state is not that of this browser's login", errRejected)
	}
	g.logins.take(g.now(), handle)
	return login, nil
}

func (g *oauthGate) openSession(v *visit, who user, grant grant) {
	g.endSession(v) // The browser is about to forget it.
	renewal := rand.Text()
	g.sessions.add(g.now(), handleOf(renewal), &session{user: who, refreshToken: grant.refreshToken, goodUntil: g.now().Add(grant.life)})
	if grant.refreshToken != "" {
		v.setCookie(renewalCookie, renewal, sessionLife)
	}
	v.setCookie(sessionCookie, handleOf(renewal), sessionLife)
}

func (g *oauthGate) logout(v *visit) {
	if err := http.NewCrossOriginProtection().Check(v.r); err != nil {
		v.problem(http.StatusForbidden, "Another site cannot log you out.")
		return
	}
	if s := g.endSession(v); s != nil {
		g.log.Info("logged out", "subject", s.user.subject, "email", s.user.email)
		g.revoke(context.WithoutCancel(v.r.Context()), s)
	}
	v.clearCookies(sessionCookie, renewalCookie, loginCookie)
	v.redirect(v.link(loginPath))
}

// revoke may fail without harm: the session has ended, and no one else has its token.
func (g *oauthGate) revoke(ctx context.Context, s *session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := g.provider.revoke(ctx, s.refreshToken); err != nil {
		g.log.Warn("could not revoke a refresh token", "cause", err)
	}
}

// identity is 401 under the token gate whatever the token, which names no one.
func identity(v *visit) {
	if v.user == nil {
		v.problem(http.StatusUnauthorized, "Unauthorized")
		return
	}
	provider := ProviderName
	if v.user.byPassword {
		provider = passwordProvider
	}
	v.json(http.StatusOK, object{
		"user_id":      v.user.subject,
		"email":        v.user.email,
		"display_name": v.user.name,
		"provider":     provider,
	})
}
