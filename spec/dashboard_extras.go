package spec

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/gomega"
)

// dashboardExtraContracts say how the gates bear on the rest of Hermes' server.
func dashboardExtraContracts(s *Suite) {
	s.Contract("dashboard.session-everywhere", Core, test("test_dashboard_auth_middleware"),
		"A valid session also opens the routes that check the token a second time, such as POST /api/env/reveal.").
		From("0.17.0").Needing(dashboardExtras()).
		Check(func(w *World) {
			const path, name = "/api/env/reveal", "CONFORMANCE_NOTE"
			value := randomWord()
			w.write(".env", name+"="+value+"\n")
			d := w.Behind(OAuthGate)
			d.controlUnlocks()

			r := d.post(path, map[string]string{"key": name}, d.Credential())

			Expect(r).To(HaveStatus(http.StatusOK))
			Expect(r.field("value")).To(equal("the value", value))
			w.Control("dashboard.gated", func() { Expect(d.post(path, map[string]string{"key": name})).To(BeGated()) })
		})

	oracle := s.Contract("dashboard.no-plugin-oracle", Core, test("test_plugin_runtime_disable_gate"),
		"Without credentials every path below /api/plugins/NAME/ gets the same 401, whether the plugin is enabled, disabled or unknown.").
		From("0.18.0").Needing(dashboardExtras())
	for _, g := range gates() {
		oracle.Case(string(g), func(w *World) {
			for _, name := range []string{"enabled", "disabled"} {
				manifest := filepath.Join(w.Folder("hermes", "profiles", w.profile, "plugins", name, "dashboard"), "manifest.json")
				must(os.WriteFile(manifest, []byte(textOf(map[string]string{"name": name, "label": "Plugin " + name})), 0o600))
			}
			w.writeConfig(map[string]any{"plugins": map[string]any{"enabled": []string{"enabled"}, "disabled": []string{"disabled"}}})
			d := w.Behind(g)
			w.Control("", func() {
				Expect(d.Get("/api/dashboard/plugins", d.Credential()).Body).To(Be("a list with the enabled plugin", ContainSubstring("Plugin enabled")))
			})
			usual := d.refusal(nil)

			for _, name := range []string{"enabled", "disabled", "unknown"} {
				r := d.Get("/api/plugins/" + name + "/state")
				Expect(r).To(HaveStatus(http.StatusUnauthorized))
				Expect(r.Body).To(equal("the usual refusal,", usual.Body))
			}
		})
	}

	cors := s.Contract("dashboard.cors", Core, manual("CORS"), "CORS lets pages on localhost and 127.0.0.1 read an answer, and no others.").
		Needing(dashboardExtras()).reading(TokenGate)
	allowed := func(d *Dashboard, origin string) string {
		return d.Get("/", Headers{"Origin": origin}).Header.Get("Access-Control-Allow-Origin")
	}
	expectLocalOrigins := func(d *Dashboard) {
		for _, origin := range []string{"http://localhost:5173", "http://127.0.0.1:3000", "http://" + d.host} {
			Expect(allowed(d, origin)).To(equal("Access-Control-Allow-Origin to be", origin))
		}
	}
	cors.Case("local", func(w *World) { expectLocalOrigins(w.Behind(TokenGate)) })
	cors.Case("foreign", func(w *World) {
		d := w.Behind(TokenGate)

		for _, origin := range []string{"http://" + foreignHost, "http://localhost." + foreignHost, "null"} {
			Expect(allowed(d, origin)).To(Be("no Access-Control-Allow-Origin for "+origin, BeEmpty()))
		}
		w.Control("dashboard.cors", func() { expectLocalOrigins(d) })
	})

	auditContract(s)
}

func auditContract(s *Suite) {
	audit := s.Contract("dashboard.audit-log", Core, manual("Audit log"),
		"The start, success and failure of a login, and a session that fails to verify, are each a JSON line in logs/dashboard-auth.log, which holds no token, code or state.").
		Needing(dashboardExtras())
	// play causes each event, and returns the secrets that passed.
	play := func(w *World) []string {
		d := w.Behind(OAuthGate)
		a := d.beginLogin("")
		session := a.complete().cookies()
		a.finish(jar{})
		dead := d.idToken("expired")
		d.Get(sessionsPath, session.without(refreshCookie).with(accessCookie, dead).header())
		return []string{session[accessCookie].value, session[refreshCookie].value, dead, a.callback.Query().Get("code"), a.callback.Query().Get("state")}
	}
	log := func(w *World) string { return read(filepath.Join(w.home, "logs", "dashboard-auth.log")) }
	expectEvents := func(w *World) {
		wanted := []string{"login_start", "login_success", "login_failure", "session_verify_failure"}
		w.Eventually(func() (events []string) {
			for line := range strings.Lines(log(w)) {
				var entry struct{ Event string }
				if json.Unmarshal([]byte(line), &entry) == nil {
					events = append(events, entry.Event)
				}
			}
			return events
		}).Should(Be("the events "+strings.Join(wanted, ", "), ContainElements(wanted)))
	}

	audit.Case("events", func(w *World) {
		play(w)
		expectEvents(w)
	})
	audit.Case("no-secrets", func(w *World) {
		secrets := play(w)
		w.Control("dashboard.audit-log", func() { expectEvents(w) })

		for _, secret := range secrets {
			Expect(log(w)).To(Be("a log with no token, code or state", Not(ContainSubstring(strings.Trim(secret, `"`)))))
		}
	})
}
