package dashboard

import (
	"context"
	"errors"
	"slices"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

// issuer is what a provider's discovery document tells.
type issuer struct {
	*oidc.Provider
	endpoint      oauth2.Endpoint
	listsOffline  bool
	revocationURL string
}

func readIssuer(ctx context.Context, url string) (*issuer, error) {
	found, err := oidc.NewProvider(ctx, url)
	if err != nil {
		return nil, err
	}
	var more struct {
		Scopes        []string `json:"scopes_supported"`
		AuthMethods   []string `json:"token_endpoint_auth_methods_supported"`
		RevocationURL string   `json:"revocation_endpoint"`
	}
	if err := found.Claims(&more); err != nil {
		return nil, err
	}
	at := &issuer{found, found.Endpoint(), slices.Contains(more.Scopes, oidc.ScopeOfflineAccess), more.RevocationURL}
	// Left to guess, the library retries a refusal in the other style, which hides its cause.
	at.endpoint.AuthStyle = oauth2.AuthStyleInHeader
	if slices.Contains(more.AuthMethods, "client_secret_post") && !slices.Contains(more.AuthMethods, "client_secret_basic") {
		at.endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	return at, nil
}

// lookUp serves the providers that keep the email address, or the word that it
// is verified, out of the ID token.
func (at *issuer) lookUp(ctx context.Context, token *oauth2.Token, subject string) (user, error) {
	info, err := at.UserInfo(ctx, oauth2.StaticTokenSource(token))
	if err != nil {
		return user{}, err
	}
	if info.Subject != subject {
		return user{}, errors.New("userinfo describes another subject than the ID token")
	}
	return readUser(info.Claims)
}

func readUser(decode func(any) error) (user, error) {
	var claims struct {
		Subject  string `json:"sub"`
		Email    string `json:"email"`
		Name     string `json:"name"`
		Verified any    `json:"email_verified"` // Some providers send it as text.
	}
	err := decode(&claims)
	return user{claims.Subject, claims.Email, claims.Name, claims.Verified == true || claims.Verified == "true", claims.Verified != nil, false}, err
}
