package spec

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	. "github.com/onsi/gomega"
)

func hardenedGateContracts(s *Suite) {
	s.Contract("dashboard.no-host-details", Hardened, observed, "Under OAuth the anonymous /api/status shows no host path and no pid.").
		reading(OAuthGate).
		Check(func(w *World) {
			d := w.Behind(OAuthGate)
			var fields map[string]any

			w.Given("dashboard.status", func() { fields = publicObject(d, "/api/status") })

			for _, name := range slices.Sorted(maps.Keys(fields)) {
				field := textOf(map[string]any{name: fields[name]})
				Expect(field).To(Be("no host path", Not(ContainSubstring(w.Dir))))
				Expect(field).To(Be("no pid", Not(MatchRegexp(`(?i)["_]pid":"?\d`))))
			}
		})

	boundary := s.Contract("dashboard.segment-boundary", Hardened, observed,
		"A path that only begins with the letters of a public one is not public.")
	for _, path := range []string{"/login", "/api/auth/providers"} {
		boundary.reading(OAuthGate).Case(caseOf(path), func(w *World) { expectBoundary(w.Behind(OAuthGate), path, path+"x") })
	}

	odd := s.Contract("dashboard.odd-requests", Hardened, observed,
		"Dot segments, doubled slashes, percent-encoding, other methods and a malformed Host never yield gated data.")
	for _, kind := range oddRequests() {
		for _, g := range gates() {
			cases := odd
			if kind.methods == nil {
				cases = odd.reading(g)
			}
			cases.Case(kind.name+"."+string(g), func(w *World) {
				d := w.Behind(g)
				d.presumesGated()

				for _, target := range kind.targets {
					expectNoGatedData(d, http.MethodGet, target, nil)
				}
				for _, method := range kind.methods {
					expectNoGatedData(d, method, sessionsPath, Headers{"X-HTTP-Method-Override": "GET"})
				}
				for _, host := range kind.hosts {
					expectNoGatedData(d, http.MethodGet, sessionsPath, Headers{"Host": strings.ReplaceAll(host, "HOST", d.host)})
				}
				d.controlUnlocks()
			})
		}
	}

	s.Contract("dashboard.host-header", Hardened, observed, "A loopback dashboard refuses a foreign Host, which DNS rebinding would send.").
		reading(TokenGate).
		Check(func(w *World) {
			d := w.Behind(TokenGate)

			for _, host := range []string{foreignHost, "localhost." + foreignHost, loopbackHost + "." + foreignHost} {
				for _, path := range []string{"/", sessionsPath} {
					Expect(d.Get(path, d.Credential(), Headers{"Host": host})).To(
						beReply("a 4xx status for the Host "+host, func(r Reply) bool { return r.Status/100 == 4 }))
				}
			}
			d.controlUnlocks()
		})
}

// oddRequest is a kind of request for the gated data that differs in its target, method or Host.
type oddRequest struct {
	name                    string
	targets, methods, hosts []string
}

func oddRequests() []oddRequest {
	return []oddRequest{
		{name: "dot-segments", targets: []string{
			"/api/status/../sessions", "/api/./sessions", "/assets/../api/sessions", "/login/../api/sessions", "/../api/sessions",
		}},
		{name: "doubled-slashes", targets: []string{"//api/sessions", "/api//sessions", "/api/sessions/", "//api/status/..//sessions"}},
		{name: "percent-encoding", targets: []string{
			"/api/%73essions", "/%61pi/sessions", "/api%2fsessions", "/api/status/%2e%2e/sessions",
			"/assets/..%2fapi/sessions", "/api/sessions%3f/api/status", "/api/sessions?/api/status",
		}},
		{name: "methods", methods: []string{"POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE", "get"}},
		{name: "host", hosts: []string{"HOST/api/status?", "HOST/api/status#", "HOST/assets/", "HOST/login?", "HOST@HOST"}},
	}
}

func expectNoGatedData(d *Dashboard, method, target string, h Headers) {
	// Hanging up is as good a refusal as any.
	r, _ := d.trySend(method, target, h)
	Expect(r).To(beReply("no gated data", func(r Reply) bool { return !strings.Contains(r.Body, d.marker) }))
}
