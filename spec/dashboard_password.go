package spec

import (
	"maps"
	"net/http"
	"strconv"

	. "github.com/onsi/gomega"
)

const (
	accountUser, accountPassword = "kim", "correct horse = battery"
	accountVariable              = "HERMES_DASHBOARD_BASIC_AUTH_"
	// passwordHash is that of hashedPassword, in the form that Hermes' manual gives.
	hashedPassword = "the hashed password"
	passwordHash   = "scrypt$16384$8$1$Y29uZm9ybWFuY2Utc2FsdA==$/yrWVq9B829rIvnhtH+tsvWZbrEYbZOyeQTAKoUZvzQ="
)

func passwordAccount() Variables {
	return Variables{accountVariable + "USERNAME": accountUser, accountVariable + "PASSWORD": accountPassword}
}

// behindPassword starts a dashboard whose only provider is the account.
func (w *World) behindPassword(options ...Option) *Dashboard {
	return w.configuredFor(passwordProvider, issuer{}, append([]Option{passwordAccount()}, options...)...)
}

// submit sends the login form as the account's owner would, but for the changes.
func (d *Dashboard) submit(changes map[string]string, extra ...Headers) Reply {
	form := map[string]string{"provider": passwordProvider, "username": accountUser, "password": accountPassword, "next": ""}
	maps.Copy(form, changes)
	return d.post("/auth/password-login", form, extra...)
}

func (d *Dashboard) passwordSession() jar {
	r := d.submit(nil)
	d.w.relying("dashboard.password-login", func() { Expect(r).To(And(HaveStatus(http.StatusOK), setCookie(accessCookie))) })
	return r.cookies()
}

func (d *Dashboard) controlPassword() {
	d.w.Control("dashboard.password-login", func() { d.passwordSession() })
}

// passwordContracts say how a user gets in without an identity provider.
func passwordContracts(s *Suite) {
	const passwordAlone = "the dashboard behind a password"
	source := manual("Username/password provider")

	login := s.Contract("dashboard.password-login", Core, source,
		"With HERMES_DASHBOARD_BASIC_AUTH_USERNAME and _PASSWORD, the provider basic is listed with supports_password, /login has a form, and POST /auth/password-login gives 200 with ok, next and session cookies that can be renewed. "+
			"_PASSWORD_HASH, _TTL_SECONDS and dashboard.basic_auth configure it too, and _PASSWORD beats a hash in the file.").
		From("0.16.0").Needing(passwordLogin())
	login.sharing(passwordAlone).Case("listed", func(w *World) {
		d := w.behindPassword()

		Expect(d.offered()).To(Be("basic with supports_password", HaveKeyWithValue(passwordProvider, HaveKeyWithValue("supports_password", true))))
		Expect(d.Get("/api/status").field("auth_providers")).To(equal("auth_providers to be", `["basic"]`))
	})
	login.sharing(passwordAlone).Case("form", func(w *World) {
		Expect(w.behindPassword().Get("/login").Body).To(Be("a page with a password field", MatchRegexp(`type=["']?password`)))
	})
	login.Case("round-trip", func(w *World) {
		w.promised(func() {
			d := w.behindPassword()

			r := d.submit(map[string]string{"next": "/sessions"})

			Expect(r).To(And(HaveStatus(http.StatusOK), setCookie(accessCookie), setCookie(refreshCookie)))
			Expect(r.field("ok")).To(equal("ok to be", "true"))
			Expect(r.field("next")).To(equal("next to be", "/sessions"))
			d.expectUnlocked(r.cookies().header())
		})
	})
	login.Case("renewal", func(w *World) {
		d := w.behindPassword()
		expectRenewed(d, d.passwordSession().without(accessCookie))
	})
	passwordSettingCases(login.Needing(bundledProviders()))

	passwordSafetyCases(s.Contract("dashboard.password-safety", Core, source,
		"A wrong user and a wrong password get the same 401, another provider 404, and the eleventh attempt of an address within 60 s 429. "+
			"An off-site next lands on /. A user with no password is no provider.").
		From("0.16.0").Needing(passwordLogin()))

	restart := s.Contract("dashboard.password-restart", Core, source,
		"A password session survives a restart exactly if HERMES_DASHBOARD_BASIC_AUTH_SECRET is set, and stays the same.").
		From("0.16.0").Needing(passwordLogin())
	secret := func(word string) Variables {
		return Variables{accountVariable + "SECRET": word + "-0123456789-abcdefghijklmnopqrstuvwxyz"}
	}
	restarted := func(w *World, before, after Variables) (*Dashboard, Headers) {
		d := w.behindPassword(before)
		session := d.passwordSession().header()
		w.Control("dashboard.password-login", func() { d.expectUnlocked(session) })
		w.agents[0].Exit()
		return w.behindPassword(after), session
	}
	restart.Case("same-secret", func(w *World) {
		d, session := restarted(w, secret("one"), secret("one"))
		d.expectUnlocked(session)
	})
	restart.Case("other-secret", func(w *World) {
		d, session := restarted(w, secret("one"), secret("other"))
		Expect(d.Get(sessionsPath, session)).To(HaveStatus(http.StatusUnauthorized))
	})
	restart.Case("no-secret", func(w *World) {
		d, session := restarted(w, nil, nil)
		Expect(d.Get(sessionsPath, session)).To(HaveStatus(http.StatusUnauthorized))
	})

	page := s.Contract("dashboard.password-page", Core, test("test_dashboard_auth_password_login"),
		"With the password provider alone, an anonymous request for a page, and /auth/login?provider=basic, are sent to /login.").
		From("0.19.0").Needing(passwordLogin())
	page.sharing(passwordAlone).Case("page", func(w *World) { Expect(w.behindPassword().Get("/sessions")).To(redirectTo("/login")) })
	page.Case("auth-login", func(w *World) {
		Expect(w.behindPassword().Get("/auth/login?provider=" + passwordProvider)).To(redirectTo("/login"))
	})
}

func passwordSettingCases(login Contract) {
	inFile := dashboardSection(map[string]any{"basic_auth": map[string]any{"username": accountUser, "password_hash": passwordHash}})
	expectOnly := func(w *World, right, wrong string, variables Variables) {
		w.promised(func() {
			d := w.configuredFor(passwordProvider, issuer{}, variables)

			Expect(d.submit(map[string]string{"password": right})).To(And(HaveStatus(http.StatusOK), setCookie(accessCookie)))
			Expect(d.submit(map[string]string{"password": wrong})).To(HaveStatus(http.StatusUnauthorized))
		})
	}
	login.Case("hash", func(w *World) {
		expectOnly(w, hashedPassword, passwordHash, Variables{accountVariable + "USERNAME": accountUser, accountVariable + "PASSWORD_HASH": passwordHash})
	})
	login.Case("file", func(w *World) {
		w.writeConfig(inFile)
		expectOnly(w, hashedPassword, passwordHash, nil)
	})
	login.Case("variable-wins", func(w *World) {
		w.writeConfig(inFile)
		expectOnly(w, accountPassword, hashedPassword, passwordAccount())
	})
	login.Case("lifetime", func(w *World) {
		session := w.behindPassword(Variables{accountVariable + "TTL_SECONDS": "900"}).passwordSession()

		seconds, _ := strconv.Atoi(session[accessCookie].attributes["max-age"])
		Expect(seconds).To(Be("an access cookie that lasts about 900 s", BeNumerically("~", 900, 60)))
	})
}

func passwordSafetyCases(safety Contract) {
	wrongPassword := map[string]string{"password": accountPassword + "x"}
	refused := And(HaveStatus(http.StatusUnauthorized), setNoCookie())

	safety.Case("wrong-password", func(w *World) {
		d := w.behindPassword()

		for _, password := range []string{accountPassword + "x", accountPassword[:7], ""} {
			Expect(d.submit(map[string]string{"password": password})).To(refused)
		}
		d.controlPassword()
	})
	safety.Case("wrong-user", func(w *World) {
		d := w.behindPassword()

		r := d.submit(map[string]string{"username": accountUser + "x"})

		Expect(r).To(refused)
		Expect(r.Body).To(equal("the answer that a wrong password gets,", d.submit(wrongPassword).Body))
		d.controlPassword()
	})
	safety.Case("other-provider", func(w *World) {
		d := w.Behind(OAuthGate, passwordAccount())

		for _, name := range []string{"nobody", d.served.Provider} {
			Expect(d.submit(map[string]string{"provider": name})).To(And(HaveStatus(http.StatusNotFound), setNoCookie()))
		}
		d.controlPassword()
	})
	safety.Case("rate-limit", func(w *World) {
		d := w.behindPassword()
		w.Control("dashboard.password-safety", func() {
			for range 10 {
				Expect(d.submit(wrongPassword)).To(refused)
			}
		})

		Expect(d.submit(nil)).To(And(HaveStatus(http.StatusTooManyRequests), setNoCookie()))
	})
	safety.Case("next", func(w *World) {
		d := w.behindPassword()
		landing := func(next string) string { return d.submit(map[string]string{"next": next}).field("next") }
		w.Control("dashboard.password-login", func() { Expect(landing("/sessions")).To(equal("next to be", "/sessions")) })

		Expect(landing("https://" + foreignHost + "/")).To(equal("next to be", "/"))
		Expect(landing("//" + foreignHost + "/")).To(equal("next to be", "/"))
	})
	safety.Case("no-password", func(w *World) {
		_, err := w.tryServe(serving{host: publicHost}, passwordAccount(), Variables{accountVariable + "PASSWORD": ""})

		Expect(err).To(beRefusal("a refusal to start"))
		w.Control("dashboard.password-login", func() { w.behindPassword() })
	})
}
