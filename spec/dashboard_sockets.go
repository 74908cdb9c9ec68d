package spec

import (
	"net/http"
	"net/url"
	"time"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

const eventsSocket, ticketLife = "/api/events", 30 * time.Second

// upgrade returns the answer to a WebSocket handshake, and hangs up.
func (d *Dashboard) upgrade(path, credential string, extra ...Headers) Reply {
	return d.Get(path+"?channel=conformance&"+credential, append([]Headers{{
		"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13", "Sec-WebSocket-Key": "Y29uZm9ybWFuY2Uta2V5IQ==",
	}}, extra...)...)
}

// socketCredential returns the query by which the gate lets one socket in.
func (d *Dashboard) socketCredential() string {
	if d.gate == TokenGate {
		return "token=" + url.QueryEscape(d.served.Token)
	}
	r := d.send(http.MethodPost, "/api/auth/ws-ticket", d.Credential())
	d.w.relying("dashboard.ws-gate", func() { Expect(r).To(HaveStatus(http.StatusOK)) })
	return "ticket=" + url.QueryEscape(r.field("ticket"))
}

func (d *Dashboard) controlUpgrades(extra ...Headers) {
	d.w.Control("dashboard.ws-gate", func() { Expect(d.upgrade(eventsSocket, d.socketCredential(), extra...)).To(beUpgraded()) })
}

func beUpgraded() OmegaMatcher { return HaveStatus(http.StatusSwitchingProtocols) }

// webSocketContracts say who may open the sockets of the chat.
func webSocketContracts(s *Suite) {
	source, sockets := test("test_dashboard_auth_ws_auth"), Needs{Feature: protocol.FeatureWebSockets}

	gate := s.Contract("dashboard.ws-gate", Core, source,
		"/api/ws, /api/pty, /api/pub and /api/events are always on. Their handshake needs ?token= under the token gate. "+
			"Under OAuth it needs a ?ticket= that a session got from POST /api/auth/ws-ticket, which works once and for 30 s, and never takes the token.").
		From("0.16.0").Needing(sockets)
	for _, path := range []string{"/api/ws", "/api/pty", "/api/pub", eventsSocket} {
		for _, g := range gates() {
			gate.Case(caseOf(path)+"."+string(g), func(w *World) {
				d := w.Behind(g)

				for _, wrong := range []string{"", "token=wrong", "ticket=wrong", "internal=wrong"} {
					Expect(d.upgrade(path, wrong)).To(beRefused())
				}
				Expect(d.upgrade(path, d.socketCredential())).To(beUpgraded())
			})
		}
	}
	gate.Needing(dashboardExtras()).Case("never-the-token", func(w *World) {
		d := w.Behind(OAuthGate, withGivenToken())

		Expect(d.upgrade(eventsSocket, "token="+givenToken)).To(beRefused())
		d.controlUpgrades()
	})
	gate.Case("ticket.needs-session", func(w *World) {
		d := w.Behind(OAuthGate)

		Expect(d.send(http.MethodPost, "/api/auth/ws-ticket")).To(HaveStatus(http.StatusUnauthorized))
		d.controlUpgrades()
	})
	gate.Case("ticket.once", func(w *World) {
		d := w.Behind(OAuthGate)
		ticket := d.socketCredential()
		w.Control("dashboard.ws-gate", func() { Expect(d.upgrade(eventsSocket, ticket)).To(beUpgraded()) })

		Expect(d.upgrade(eventsSocket, ticket)).To(beRefused())
	})
	gate.Needing(Needs{Patience: ticketLife + oldMargin}).Case("ticket.expires", func(w *World) {
		d := w.Behind(OAuthGate)
		ticket := d.socketCredential()

		step("the ticket grows old")
		w.await(ticketLife+oldMargin, func() bool { return false })

		Expect(d.upgrade(eventsSocket, ticket)).To(beRefused())
		d.controlUpgrades()
	})

	origin := s.Contract("dashboard.ws-origin", Core, source,
		"With a valid credential, a WebSocket from an Origin that is not http or https is accepted, and one from another site is refused.").
		From("0.16.0").Needing(sockets)
	expectAppOrigins := func(d *Dashboard) {
		d.controlUpgrades()
		for _, origin := range []string{"file://", "null", "app://hermes"} {
			Expect(d.upgrade(eventsSocket, d.socketCredential(), Headers{"Origin": origin})).To(Be("the Origin "+origin+" to be accepted", beUpgraded()))
		}
	}
	for _, g := range gates() {
		origin.Case("app."+string(g), func(w *World) { expectAppOrigins(w.Behind(g)) })
		origin.Case("foreign."+string(g), func(w *World) {
			d := w.Behind(g)

			for _, site := range []string{"http://" + foreignHost, "https://" + g.host() + "." + foreignHost} {
				Expect(d.upgrade(eventsSocket, d.socketCredential(), Headers{"Origin": site})).To(Be("the Origin "+site+" to be refused", beRefused()))
			}
			d.controlUpgrades(Headers{"Origin": "http://" + d.host})
		})
	}
	origin.Until("0.18.0", "dashboard.no-bypass").Case("app.insecure", func(w *World) {
		// The second variable turns the sockets on where they are not always.
		expectAppOrigins(w.serve(TokenGate, serving{host: publicHost, variables: Variables{insecureVariable: "1", "HERMES_DASHBOARD_TUI": "1"}}))
	})
}
