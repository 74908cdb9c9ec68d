package protocol

// The optional features of the dashboard.
const (
	// FeatureInsecureFlag is ServeParams.Insecure.
	FeatureInsecureFlag = "insecure-flag"
	// FeaturePasswordLogin is the provider "basic", which the variables
	// HERMES_DASHBOARD_BASIC_AUTH_USERNAME, _PASSWORD and _SECRET configure.
	FeaturePasswordLogin = "password-login"
	// FeatureBundledProviders is Hermes' providers with all their settings, in
	// variables and config.yaml, and Provider.PublicClientID.
	FeatureBundledProviders = "bundled-providers"
	// FeatureNativeLogin is the login of a desktop app, and its bearer tokens.
	FeatureNativeLogin = "native-login"
	// FeatureServiceTokens is the routes that other services call with credentials of their own.
	FeatureServiceTokens = "service-tokens"
	// FeatureWebSockets is the chat's sockets. Behind their gate they must do no real work.
	FeatureWebSockets = "websockets"
	// FeatureDashboardExtras is the rest of Hermes' server: a public URL, a given
	// token, downloads, plugins, CORS and the audit log.
	FeatureDashboardExtras = "dashboard-extras"
)

// ServeParams starts the dashboard. Insecure mode comes from the variable
// HERMES_DASHBOARD_INSECURE, by the implementation's own reading of it.
type ServeParams struct {
	// Host is the host that the dashboard is told it serves, which selects the
	// gate. The listener is on 127.0.0.1 whatever it says.
	Host string `json:"host"`
	// Provider is absent when the dashboard has none.
	Provider *Provider `json:"provider,omitempty"`
	// Marker is the id of a session that /api/sessions must then list.
	Marker string `json:"marker"`
	// Insecure is the command line's --insecure.
	Insecure bool `json:"insecure,omitempty"`
}

// Provider is an OpenID Connect issuer on loopback.
type Provider struct {
	Issuer       string `json:"issuer"`
	ClientID     string `json:"client_id"`
	ClientSecret string `json:"client_secret"`
	// User is the verified email address of the person who logs in.
	User string `json:"user"`
	// PublicClientID names a second client, which has no secret.
	PublicClientID string `json:"public_client_id,omitempty"`
}

// ServeResult describes a dashboard that accepts connections.
type ServeResult struct {
	// URL is the listener, as http://127.0.0.1:PORT.
	URL string `json:"url"`
	// AssetPath is the path of a file under /assets/.
	AssetPath string `json:"asset_path"`
	// Provider is the dashboard's name for the provider, if it has one.
	Provider string `json:"provider,omitempty"`
	// TokenHeader and Token are the credential of the token gate.
	TokenHeader string `json:"token_header,omitempty"`
	Token       string `json:"token,omitempty"`
}
