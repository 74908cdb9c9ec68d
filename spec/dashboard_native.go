package spec

import (
	"crypto/sha256"
	"encoding/base64"
	"maps"
	"net/http"
	"net/url"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// The desktop app's side of a native login. Nothing connects to its address.
const (
	appAddress  = "http://127.0.0.1:49152/back"
	appState    = "state-of-the-app"
	appVerifier = "verifier-of-the-app-0123456789-abcdefghijklmnopqrstuvwxyz"
)

// authorizeApp begins a native login as the app would, but for the changes. An empty value leaves a parameter out.
func (d *Dashboard) authorizeApp(changes map[string]string) Reply {
	digest := sha256.Sum256([]byte(appVerifier))
	params := map[string]string{
		"provider": d.served.Provider, "redirect_uri": appAddress, "state": appState,
		"code_challenge": base64.RawURLEncoding.EncodeToString(digest[:]), "code_challenge_method": "S256",
	}
	maps.Copy(params, changes)
	query := url.Values{}
	for name, value := range params {
		if value != "" {
			query.Set(name, value)
		}
	}
	return d.Get("/auth/native/authorize?" + query.Encode())
}

// backToApp returns the answer to the provider's callback.
func (d *Dashboard) backToApp(changes map[string]string) Reply {
	began := d.authorizeApp(changes)
	d.w.relying("dashboard.native-login", func() { began.redirect() })
	return d.approve(began).finish(began.cookies())
}

// codeAt returns the code in a link back to the app.
func (d *Dashboard) codeAt(link, address string) (code string) {
	d.w.relying("dashboard.native-login", func() {
		Expect(link).To(Be("a link to "+address, HavePrefix(address+"?")))
		query, _ := url.ParseQuery(link[len(address)+1:])
		code = query.Get("code")
		Expect(query.Get("state")).To(equal("the state", appState))
		Expect(code).To(Be("a code", Not(BeEmpty())))
	})
	return code
}

func (d *Dashboard) appCode() string { return d.codeAt(d.backToApp(nil).location(), appAddress) }

func (d *Dashboard) redeem(code, verifier string) Reply {
	return d.post("/auth/native/token", map[string]string{"code": code, "code_verifier": verifier})
}

func (d *Dashboard) renewApp(token string) Reply {
	return d.post("/auth/native/refresh", map[string]string{"refresh_token": token})
}

// appTokens returns the two tokens in an answer.
func (d *Dashboard) appTokens(r Reply) (access, refresh string) {
	d.w.relying("dashboard.native-login", func() {
		Expect(r).To(And(HaveStatus(http.StatusOK), setNoCookie()))
		access, refresh = r.field("access_token"), r.field("refresh_token")
		d.w.harness.Conceal(access)
		d.w.harness.Conceal(refresh)
		Expect(r).To(beReply("access_token, refresh_token and expires_at", func(r Reply) bool { return access != "" && refresh != "" && r.field("expires_at") != "" }))
	})
	return access, refresh
}

func (d *Dashboard) appLogin() (access, refresh string) {
	return d.appTokens(d.redeem(d.appCode(), appVerifier))
}

// nativeLoginContracts say how a desktop app gets in: through the system's browser, and then with bearer tokens.
func nativeLoginContracts(s *Suite) {
	const edition = "0.19.1"
	source, native := manual("Desktop native sign-in"), Needs{Feature: protocol.FeatureNativeLogin}

	nativeLoginCases(s.Contract("dashboard.native-login", Core, source,
		"/auth/native/authorize ends in a redirect to the app's loopback address with code and state, and no session cookie. With no provider named it takes the lone OAuth provider. "+
			"/auth/native/token and /auth/native/refresh return tokens as JSON. auth_flows in /api/status is cookie and native_pkce, and empty under the token gate.").
		From(edition).Needing(native))

	nativeSafetyCases(s.Contract("dashboard.native-safety", Core, test("test_dashboard_auth_native_flow"),
		"Anything but an S256 challenge, and a redirect other than http://127.0.0.1 or http://[::1], is 400. A code works once, and a wrong verifier spends it. An address's ninth pending login is 503.").
		From(edition).Needing(native))

	token := s.Contract("dashboard.bearer", Core, source,
		"Under OAuth an access token as a bearer token is 200 and sets no cookie. A dead one is 401 session_expired, even beside a valid cookie. An outage that keeps it from being verified is 503.").
		From(edition).Needing(native)
	token.Case("valid", func(w *World) {
		d := w.Behind(OAuthGate)
		access, _ := d.appLogin()

		d.expectUnlocked(bearer(access))
		Expect(d.Get(sessionsPath, bearer(access))).To(setNoCookie())
	})
	token.reading(OAuthGate).Case("dead", func(w *World) {
		d := w.Behind(OAuthGate)
		session := d.Credential()

		r := d.Get(sessionsPath, session, bearer(d.idToken("expired")))

		Expect(r).To(HaveStatus(http.StatusUnauthorized))
		Expect(r.field("error")).To(equal("the error", "session_expired"))
		w.Control("dashboard.login", func() { d.expectUnlocked(session) })
	})
	token.Needing(bundledProviders()).Case("outage", func(w *World) {
		// With no login so far, the provider has yet to fetch the issuer's keys.
		i := w.startIssuer()
		i.setDown(true)
		d := w.configuredFor(oidcProvider, i, i.asOIDC())
		access := bearer(d.idToken(""))

		Expect(d.Get(sessionsPath, access)).To(HaveStatus(http.StatusServiceUnavailable))
		i.setDown(false)
		w.Control("dashboard.bearer", func() { d.expectUnlocked(access) })
	})
}

func nativeLoginCases(login Contract) {
	unnamed := map[string]string{"provider": ""}
	expectBack := func(d *Dashboard, address string, changes map[string]string) {
		d.w.presumes("dashboard.login", func(*World) { d.login("") })
		d.w.promised(func() {
			r := d.backToApp(changes)

			d.codeAt(r.redirect().String(), address)
			Expect(r).To(Be("no session cookie", Not(Or(setCookie(accessCookie), setCookie(refreshCookie)))))
		})
	}
	login.Case("redirect", func(w *World) { expectBack(w.Behind(OAuthGate), appAddress, nil) })
	login.Case("ipv6", func(w *World) {
		const address = "http://[::1]:49152/back"
		expectBack(w.Behind(OAuthGate), address, map[string]string{"redirect_uri": address})
	})
	login.Case("unnamed", func(w *World) { expectBack(w.Behind(OAuthGate), appAddress, unnamed) })
	login.From("0.20.1").Needing(passwordLogin()).Case("beside-password", func(w *World) {
		expectBack(w.Behind(OAuthGate, passwordAccount()), appAddress, unnamed)
	})
	login.Case("token", func(w *World) {
		d := w.Behind(OAuthGate)
		code := d.appCode()

		w.promised(func() { d.appTokens(d.redeem(code, appVerifier)) })
	})
	login.Case("refresh", func(w *World) {
		d := w.Behind(OAuthGate)
		_, refresh := d.appLogin()

		w.promised(func() {
			access, rotated := d.appTokens(d.renewApp(refresh))
			d.expectUnlocked(bearer(access))
			d.appTokens(d.renewApp(rotated))
		})
	})
	login.Case("dead-refresh", func(w *World) {
		d := w.Behind(OAuthGate)
		_, refresh := d.appLogin()
		w.Control("dashboard.native-login", func() { d.appTokens(d.renewApp(refresh)) })

		r := d.renewApp(refresh)

		Expect(r).To(HaveStatus(http.StatusUnauthorized))
		Expect(r.field("error")).To(equal("the error", "session_expired"))
	})
	login.From("0.20.2").Needing(passwordLogin()).Case("password", func(w *World) {
		d := w.behindPassword()

		began := d.authorizeApp(nil)
		Expect(began).To(redirectTo("/login"))
		r := d.submit(nil, began.cookies().header())

		Expect(r).To(And(HaveStatus(http.StatusOK), setNoCookie()))
		w.promised(func() {
			access, _ := d.appTokens(d.redeem(d.codeAt(r.field("next"), appAddress), appVerifier))
			d.expectUnlocked(bearer(access))
		})
	})
	for _, g := range gates() {
		flows := map[Gate]string{TokenGate: `[]`, OAuthGate: `["cookie","native_pkce"]`}[g]
		login.readingWithProvider(g).Case("flows."+string(g), func(w *World) {
			fields := publicObject(w.withProvider(g), "/api/status")

			Expect(textOf(fields["auth_flows"])).To(equal("auth_flows to be", flows))
		})
	}
}

func nativeSafetyCases(safety Contract) {
	for _, c := range []struct {
		name, parameter string
		values          []string
	}{
		{"method", "code_challenge_method", []string{"plain", ""}},
		{"no-challenge", "code_challenge", []string{""}},
		{"localhost", "redirect_uri", []string{"http://localhost:49152/back"}},
		{"foreign-host", "redirect_uri", []string{"http://" + foreignHost + "/back", "http://127.0.0.1." + foreignHost + "/back", "http://127.0.0.1@" + foreignHost + "/back"}},
		{"scheme", "redirect_uri", []string{"https://127.0.0.1:49152/back", "app://127.0.0.1/back"}},
	} {
		safety.Case(c.name, func(w *World) {
			d := w.Behind(OAuthGate)
			w.Control("dashboard.native-login", func() { d.appCode() })

			for _, value := range c.values {
				Expect(d.authorizeApp(map[string]string{c.parameter: value})).To(Be("400 for "+c.parameter+"="+value, HaveStatus(http.StatusBadRequest)))
			}
		})
	}
	safety.Case("code-once", func(w *World) {
		d := w.Behind(OAuthGate)
		code := d.appCode()
		w.Control("dashboard.native-login", func() { d.appTokens(d.redeem(code, appVerifier)) })

		Expect(d.redeem(code, appVerifier)).To(HaveStatus(http.StatusBadRequest))
	})
	safety.Case("wrong-verifier", func(w *World) {
		d := w.Behind(OAuthGate)
		w.Control("dashboard.native-login", func() { d.appLogin() })
		code := d.appCode()

		Expect(d.redeem(code, appVerifier+"x")).To(HaveStatus(http.StatusBadRequest))
		Expect(d.redeem(code, appVerifier)).To(Be("400 for a code that a wrong verifier has spent", HaveStatus(http.StatusBadRequest)))
	})
	safety.Case("pending-limit", func(w *World) {
		d := w.Behind(OAuthGate)
		w.Control("dashboard.native-login", func() {
			for range 8 {
				d.approve(d.authorizeApp(nil))
			}
		})

		Expect(d.authorizeApp(nil)).To(HaveStatus(http.StatusServiceUnavailable))
	})
}
