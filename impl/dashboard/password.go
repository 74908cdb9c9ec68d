package dashboard

import (
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	passwordProvider = "basic"
	passwordPath     = "/auth/password-login"
	maxAttempts      = 10 // of one address, in attemptLife
	minSecretBytes   = 16
	maxFormBytes     = 8 << 10
)

// Password is one account that logs in with no identity provider.
type Password struct {
	User, Password string
	// Secret signs its sessions, which then outlast a restart. It may be empty.
	Secret string
}

// PasswordFromEnv reads HERMES_DASHBOARD_BASIC_AUTH_USERNAME, _PASSWORD and
// _SECRET through getenv. It returns nil if neither of the first two is set.
func PasswordFromEnv(getenv func(string) string) *Password {
	read := func(name string) string { return strings.TrimSpace(getenv("HERMES_DASHBOARD_BASIC_AUTH_" + name)) }
	if p := (Password{read("USERNAME"), read("PASSWORD"), read("SECRET")}); p.User+p.Password != "" {
		return &p
	}
	return nil
}

// account keeps no sessions: a cookie holds "expiry.nonce.signature".
type account struct {
	name, password, secret string
	loggedOut              *store[bool]

	mu       sync.Mutex
	attempts *store[*int]
}

func newAccount(p *Password) (*account, error) {
	switch {
	case p == nil:
		return nil, nil
	case p.User == "" || p.Password == "":
		return nil, errors.New("a password login needs both a user name and a password")
	case p.Secret != "" && len(p.Secret) < minSecretBytes:
		return nil, fmt.Errorf("the secret of password sessions must have at least %d bytes", minSecretBytes)
	}
	return &account{
		name: p.User, password: p.Password, secret: cmp.Or(p.Secret, rand.Text()),
		loggedOut: newStore[bool](sessionLife, maxLogins), attempts: newStore[*int](attemptLife, maxLogins),
	}, nil
}

// sign covers the password too, so that a change of it ends every session.
func (a *account) sign(text string) string {
	mac := hmac.New(sha256.New, []byte(a.secret))
	fmt.Fprintf(mac, "%q %q %q", a.name, a.password, text)
	return fmt.Sprintf("%s.%x", text, mac.Sum(nil))
}

// session returns the live password session among a visit's cookies, or "".
func (a *account) session(now time.Time, v *visit) string {
	if a == nil {
		return ""
	}
	for _, token := range []string{v.cookie(sessionCookie), v.cookie(renewalCookie)} {
		parts := strings.Split(token, ".")
		expiry, _ := strconv.ParseInt(parts[0], 10, 64)
		if ended, _ := a.loggedOut.get(now, token); !ended && len(parts) == 3 && now.Unix() < expiry && sameSecret(token, a.sign(parts[0]+"."+parts[1])) {
			return token
		}
	}
	return ""
}

// mayTry counts an attempt. It goes by the peer, since anyone can send X-Forwarded-For.
func (a *account) mayTry(now time.Time, v *visit) bool {
	address, _, _ := net.SplitHostPort(v.r.RemoteAddr)
	a.mu.Lock()
	defer a.mu.Unlock()
	count, found := a.attempts.get(now, address)
	if !found {
		count = new(0)
		a.attempts.add(now, address, count)
	}
	*count++
	return *count <= maxAttempts
}

// matches compares signatures, so that its time tells neither a length nor which part was wrong.
func (a *account) matches(name, password string) bool {
	other := account{name: name, password: password, secret: a.secret}
	return sameSecret(other.sign(""), a.sign(""))
}

// passwordLogin takes JSON, or the form of the login page, which runs no script.
func (g *oauthGate) passwordLogin(v *visit) {
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, maxFormBytes)
	field := v.r.PostFormValue
	form := struct{ Provider, Username, Password, Next string }{field("provider"), field("username"), field("password"), field("next")}
	switch {
	case http.NewCrossOriginProtection().Check(v.r) != nil:
		v.problem(http.StatusForbidden, "Another site cannot log you in.")
	case v.sentJSON() && json.NewDecoder(v.r.Body).Decode(&form) != nil:
		v.problem(http.StatusBadRequest, "The body must be a JSON object with provider, username and password.")
	case g.account == nil || form.Provider != passwordProvider:
		v.problem(http.StatusNotFound, "There is no such password provider.")
	case !g.account.mayTry(g.now(), v):
		v.problem(http.StatusTooManyRequests, "Too many attempts. Try again in a minute.")
	case !g.account.matches(form.Username, form.Password):
		g.log.Warn("login failed", "cause", "wrong user name or password", "from", v.r.RemoteAddr)
		v.problem(http.StatusUnauthorized, "The user name or the password is wrong.")
	default:
		g.endSession(v)
		v.setSession(g.account.sign(fmt.Sprint(g.now().Add(sessionLife).Unix(), ".", rand.Text())))
		g.log.Info("logged in", "subject", g.account.name, "from", v.r.RemoteAddr)
		if next := g.arrival(v, form.Next); v.sentJSON() {
			v.json(http.StatusOK, object{"ok": true, "next": next})
		} else {
			v.redirect(next)
		}
	}
}

func (v *visit) setSession(token string) {
	v.setCookie(sessionCookie, token, sessionLife)
	v.setCookie(renewalCookie, token, sessionLife)
}
