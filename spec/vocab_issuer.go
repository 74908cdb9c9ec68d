package spec

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// The names of Hermes' own providers.
const oidcProvider, portalProvider, passwordProvider = "self-hosted", "nous", "basic"

// issuer is a running identity provider. Package idp describes its quirks and controls.
type issuer struct {
	protocol.Provider
	setDown func(bool)
}

func (w *World) startIssuer() issuer {
	w.changes("started an issuer")
	provider, setDown, err := w.harness.IdentityProvider()
	must(err)
	return issuer{provider, setDown}
}

// asOIDC has the variables by which a user makes this the issuer of Hermes' OpenID Connect provider.
func (i issuer) asOIDC() Variables {
	return Variables{"HERMES_DASHBOARD_OIDC_ISSUER": i.Issuer, "HERMES_DASHBOARD_OIDC_CLIENT_ID": i.PublicClientID}
}

// asPortal has those for the Nous provider. The issuer has none of the portal's
// paths, so that provider can begin a login, and fails at all else.
func (i issuer) asPortal() Variables {
	return Variables{"HERMES_DASHBOARD_PORTAL_URL": i.Issuer, "HERMES_DASHBOARD_OAUTH_CLIENT_ID": "agent:conformance"}
}

func (w *World) askIssuer(i issuer, method, target string) Reply {
	w.changes("asked the issuer")
	address := strings.TrimPrefix(i.Issuer, "http://")
	r, err := w.roundTrip(address, method, target, Headers{"Host": address}, "")
	must(err)
	return r
}

// userAgents returns the User-Agent of each request that an issuer got for a path.
func (w *World) userAgents(i issuer, path string) (agents []string) {
	must(json.Unmarshal([]byte(w.askIssuer(i, http.MethodGet, "/test/user-agents?path="+url.QueryEscape(path)).Body), &agents))
	return agents
}

// configuredFor starts a dashboard under OAuth whose provider comes from the
// user's own settings, and not from the adapter.
func (w *World) configuredFor(name string, i issuer, options ...Option) *Dashboard {
	d := w.serve(OAuthGate, serving{host: publicHost}, options...)
	d.served.Provider, d.issuer = name, i
	return d
}

// idToken returns a token of the dashboard's issuer that comes from no login.
func (d *Dashboard) idToken(quirk string) string {
	return once(d.w, "an ID token that is "+quirk, func() string {
		return d.w.askIssuer(d.issuer, http.MethodGet, "/test/id-token?quirk="+quirk).Body
	})
}

// deadCookie is a session that has expired where cookies hold the ID token, and an unknown one elsewhere.
func (d *Dashboard) deadCookie() Headers {
	return Headers{"Cookie": accessCookie + "=" + d.idToken("expired")}
}

// offered returns the providers that a visitor may choose from, by name.
func (d *Dashboard) offered() map[string]map[string]any {
	var listed struct{ Providers []map[string]any }
	if r := d.Get("/api/auth/providers"); json.Unmarshal([]byte(r.Body), &listed) != nil {
		violated("a JSON object with providers", brief(r))
	}
	byName := map[string]map[string]any{}
	for _, provider := range listed.Providers {
		byName[textOf(provider["name"])] = provider
	}
	return byName
}

func bearer(token string) Headers { return Headers{"Authorization": "Bearer " + token} }

func dashboardSection(keys map[string]any) map[string]any { return map[string]any{"dashboard": keys} }

func bundledProviders() Needs { return Needs{Feature: protocol.FeatureBundledProviders} }
func dashboardExtras() Needs  { return Needs{Feature: protocol.FeatureDashboardExtras} }
func passwordLogin() Needs    { return Needs{Feature: protocol.FeaturePasswordLogin} }
