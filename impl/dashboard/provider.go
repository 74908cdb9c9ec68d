package dashboard

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
	"golang.org/x/sync/singleflight"
)

const (
	providerTimeout = 10 * time.Second
	minGrantLife    = time.Minute
	maxGrantLife    = time.Hour
)

// provider is the dashboard's side of OpenID Connect.
type provider struct {
	config OIDC
	client *http.Client

	discovering singleflight.Group
	discovered  atomic.Pointer[issuer]
	// needsConsent is set once the provider has ignored offline_access. The
	// standard lets it without prompt=consent, but that prompt costs a click at
	// every login, and some providers let only an administrator answer it.
	needsConsent atomic.Bool
}

// grant is the provider's word for a user, and the means to ask for it again.
type grant struct {
	life         time.Duration
	refreshToken string
}

func newProvider(config *OIDC) *provider {
	if config == nil {
		return nil
	}
	p := &provider{config: *config, client: &http.Client{Timeout: providerTimeout}}
	p.config.Allow = slices.Clone(config.Allow)
	return p
}

func (p *provider) displayName() string {
	_, rest, _ := strings.Cut(p.config.Issuer, "://")
	host, _, _ := strings.Cut(rest, "/")
	return host
}

// discover asks at the first need, and again only until it has an answer.
func (p *provider) discover(ctx context.Context) (*issuer, error) {
	if known := p.discovered.Load(); known != nil {
		return known, nil
	}
	_, err, _ := p.discovering.Do("", func() (any, error) {
		// Other visitors may be waiting for this answer too.
		found, err := readIssuer(oidc.ClientContext(context.WithoutCancel(ctx), p.client), p.config.Issuer)
		if err == nil {
			p.discovered.Store(found)
		}
		return nil, err
	})
	if err != nil {
		return nil, fmt.Errorf("discovering %s: %w", p.config.Issuer, err)
	}
	return p.discovered.Load(), nil
}

func (p *provider) oauth(at *issuer, redirectURI string) *oauth2.Config {
	return &oauth2.Config{
		ClientID:     p.config.ClientID,
		ClientSecret: p.config.ClientSecret,
		Endpoint:     at.endpoint,
		RedirectURL:  redirectURI,
		Scopes:       []string{oidc.ScopeOpenID, "email", "profile"},
	}
}

func (p *provider) authorizeURL(at *issuer, login pendingLogin) string {
	config := p.oauth(at, login.redirectURI)
	options := []oauth2.AuthCodeOption{oauth2.S256ChallengeOption(login.verifier), oidc.Nonce(login.nonce)}
	if login.offline {
		config.Scopes = append(config.Scopes, oidc.ScopeOfflineAccess)
		if p.needsConsent.Load() {
			options = append(options, oauth2.ApprovalForce)
		}
	}
	return config.AuthCodeURL(login.state, options...)
}

// redeem exchanges the provider's answer to a login for a user who may enter.
func (p *provider) redeem(ctx context.Context, login pendingLogin, answer url.Values) (user, grant, error) {
	code := answer.Get("code")
	if code == "" {
		return user{}, grant{}, refusal{"authorizing", answer.Get("error"), answer.Get("error_description")}
	}
	at, err := p.discover(ctx)
	if err != nil {
		return user{}, grant{}, err
	}
	ctx = oidc.ClientContext(ctx, p.client)
	token, err := p.oauth(at, login.redirectURI).Exchange(ctx, code, oauth2.VerifierOption(login.verifier))
	if err != nil {
		return user{}, grant{}, tokenError("exchanging the code", err, "invalid_client", "unauthorized_client")
	}
	who, nonce, err := p.identify(ctx, at, token)
	if err != nil {
		return user{}, grant{}, err
	}
	if !sameSecret(nonce, login.nonce) {
		return user{}, grant{}, fmt.Errorf("%w: the ID token's nonce is not that of this login", errRejected)
	}
	if login.offline && token.RefreshToken == "" {
		p.needsConsent.Store(true)
	}
	return who, grantOf(token), nil
}

// renew asks whether the provider still vouches for a user. Only an outage of
// its token endpoint is worth waiting out: all else takes a new login to mend.
func (p *provider) renew(ctx context.Context, who user, refreshToken string) (grant, error) {
	at, err := p.discover(ctx)
	if err != nil {
		return grant{}, err
	}
	ctx = oidc.ClientContext(ctx, p.client)
	token, err := p.oauth(at, "").TokenSource(ctx, &oauth2.Token{RefreshToken: refreshToken}).Token()
	if err != nil {
		return grant{}, tokenError("renewing a session", err)
	}
	if rawIDToken(token) != "" { // A renewal need not have one.
		again, _, err := p.identify(ctx, at, token)
		if err != nil {
			return grant{}, fmt.Errorf("%w: %w", errRejected, err)
		}
		if again.subject != who.subject {
			return grant{}, fmt.Errorf("%w: the renewal is for another subject", errRejected)
		}
	}
	return grantOf(token), nil
}

// identify verifies the ID token, and holds its user against the list of who may enter.
func (p *provider) identify(ctx context.Context, at *issuer, token *oauth2.Token) (who user, nonce string, err error) {
	id, err := at.Verifier(&oidc.Config{ClientID: p.config.ClientID}).Verify(ctx, rawIDToken(token))
	if err != nil {
		return user{}, "", fmt.Errorf("verifying the ID token: %w", err)
	}
	who, err = readUser(id.Claims)
	if err == nil && (who.email == "" || !who.saysIfVerified && !p.config.allows(who)) && at.UserInfoEndpoint() != "" {
		who, err = at.lookUp(ctx, token, id.Subject)
	}
	if err != nil {
		return user{}, "", fmt.Errorf("reading the user's claims: %w", err)
	}
	if !p.config.allows(who) {
		return user{}, "", fmt.Errorf("%w: subject %q, email %q, verified %t", errNotAllowed, who.subject, who.email, who.emailVerified)
	}
	return who, id.Nonce, nil
}

// revoke does nothing where there is no token, or no endpoint to revoke it at.
func (p *provider) revoke(ctx context.Context, refreshToken string) error {
	at, err := p.discover(ctx)
	if err != nil || refreshToken == "" || at.revocationURL == "" {
		return err
	}
	form := url.Values{"token": {refreshToken}, "token_type_hint": {"refresh_token"}}
	if at.endpoint.AuthStyle == oauth2.AuthStyleInParams {
		form.Set("client_id", p.config.ClientID)
		form.Set("client_secret", p.config.ClientSecret)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, at.revocationURL, strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if at.endpoint.AuthStyle == oauth2.AuthStyleInHeader {
		req.SetBasicAuth(url.QueryEscape(p.config.ClientID), url.QueryEscape(p.config.ClientSecret))
	}
	resp, err := p.client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", at.revocationURL, resp.Status)
	}
	return nil
}

func rawIDToken(token *oauth2.Token) string {
	raw, _ := token.Extra("id_token").(string)
	return raw
}

func grantOf(token *oauth2.Token) grant {
	life := maxGrantLife
	if !token.Expiry.IsZero() {
		life = min(max(time.Until(token.Expiry), minGrantLife), maxGrantLife)
	}
	return grant{life, token.RefreshToken}
}
