package idp

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

// lifetime is what tokens claim. No test outlasts it, so it is not enforced.
const lifetime = time.Hour

const noRenewal = "no-renewal:"

// authorization is what a code stands for.
type authorization struct{ client, redirectURI, challenge, nonce, quirk string }

// grant is one login. Revoking any of its tokens ends them all.
type grant struct {
	// audience begins with the client.
	audience     []string
	nonce, quirk string
	revoked      bool
}

// authorize answers a faulty request itself, where a real issuer might
// redirect with the error, so that a test sees the cause at once.
func (p *Provider) authorize(w http.ResponseWriter, r *http.Request) {
	q := r.URL.Query()
	back, err := url.Parse(q.Get("redirect_uri"))
	switch {
	case q.Get("client_id") != p.ClientID() && q.Get("client_id") != p.PublicClientID():
		refuse(w, http.StatusBadRequest, "unauthorized_client", "unknown client_id")
	case err != nil || back.Host == "":
		refuse(w, http.StatusBadRequest, "invalid_request", "redirect_uri is not an absolute URL")
	case q.Get("response_type") != "code":
		refuse(w, http.StatusBadRequest, "unsupported_response_type", "response_type must be code")
	case q.Get("code_challenge_method") != "S256" || q.Get("code_challenge") == "":
		refuse(w, http.StatusBadRequest, "invalid_request", "PKCE with S256 is required")
	default:
		result := back.Query()
		if q.Get("quirk") == "no-offline-access" && strings.Contains(q.Get("scope"), "offline_access") {
			result.Set("error", "invalid_scope")
			result.Set("error_description", "the client may not request offline_access")
		} else {
			result.Set("code", rand.Text())
			p.mu.Lock()
			p.codes[result.Get("code")] = authorization{q.Get("client_id"), q.Get("redirect_uri"), q.Get("code_challenge"), q.Get("nonce"), q.Get("quirk")}
			p.mu.Unlock()
		}
		if q.Has("state") {
			result.Set("state", q.Get("state"))
		}
		back.RawQuery = result.Encode()
		http.Redirect(w, r, back.String(), http.StatusFound)
	}
}

// asClient admits either client, by basic authentication or by form fields.
func (p *Provider) asClient(next func(w http.ResponseWriter, r *http.Request, client string)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		id, secret, basic := r.BasicAuth()
		if !basic {
			id, secret = r.PostFormValue("client_id"), r.PostFormValue("client_secret")
		}
		if want, known := map[string]string{p.ClientID(): p.secret, p.PublicClientID(): ""}[id]; !known || secret != want {
			refuse(w, http.StatusUnauthorized, "invalid_client", "wrong client id or secret")
			return
		}
		next(w, r, id)
	}
}

func (p *Provider) token(w http.ResponseWriter, r *http.Request, client string) {
	var (
		g   *grant
		err error
	)
	switch r.PostFormValue("grant_type") {
	case "authorization_code":
		g, err = p.redeemCode(r.PostForm)
	case "refresh_token":
		g, err = p.redeemRefresh(r.PostFormValue("refresh_token"))
		if err == nil && strings.HasPrefix(g.quirk, noRenewal) {
			refuse(w, http.StatusBadRequest, strings.TrimPrefix(g.quirk, noRenewal), "the refresh token has expired")
			return
		}
	default:
		refuse(w, http.StatusBadRequest, "unsupported_grant_type", "grant_type must be authorization_code or refresh_token")
		return
	}
	if err == nil && g.audience[0] != client {
		err = errors.New("the grant is another client's")
	}
	if err != nil {
		refuse(w, http.StatusBadRequest, "invalid_grant", err.Error())
		return
	}
	p.issue(w, g)
}

func (p *Provider) redeemCode(form url.Values) (*grant, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	a, known := p.codes[form.Get("code")]
	delete(p.codes, form.Get("code"))
	digest := sha256.Sum256([]byte(form.Get("code_verifier")))
	switch {
	case !known:
		return nil, errors.New("the code is unknown or already used")
	case form.Get("redirect_uri") != a.redirectURI:
		return nil, errors.New("redirect_uri differs from that of the authorization")
	case base64.RawURLEncoding.EncodeToString(digest[:]) != a.challenge:
		return nil, errors.New("code_verifier does not match the challenge")
	}
	return &grant{audience: []string{a.client}, nonce: a.nonce, quirk: a.quirk}, nil
}

func (p *Provider) redeemRefresh(token string) (*grant, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	g := p.refresh[token]
	delete(p.refresh, token)
	if g == nil || g.revoked {
		return nil, errors.New("the refresh token is unknown, already used or revoked")
	}
	return g, nil
}

func (p *Provider) issue(w http.ResponseWriter, g *grant) {
	idToken, err := p.idToken(g)
	if err != nil {
		refuse(w, http.StatusInternalServerError, "server_error", err.Error())
		return
	}
	access, refresh := rand.Text(), rand.Text()
	p.mu.Lock()
	p.access[access], p.refresh[refresh] = g, g
	p.mu.Unlock()
	answer(w, http.StatusOK, map[string]any{
		"token_type":    "Bearer",
		"expires_in":    int(lifetime.Seconds()),
		"access_token":  access,
		"refresh_token": refresh,
		"id_token":      idToken,
	})
}

func (p *Provider) idToken(g *grant) (string, error) {
	now, key := time.Now(), p.key
	claims := p.userClaims()
	claims["iss"], claims["aud"] = p.issuer, jwt.Audience(g.audience)
	claims["iat"], claims["exp"] = now.Unix(), now.Add(lifetime).Unix()
	if g.nonce != "" {
		claims["nonce"] = g.nonce
	}
	switch g.quirk {
	case "verified-in-userinfo":
		delete(claims, "email_verified")
	case "wrong-issuer":
		claims["iss"] = otherIssuer
	case "wrong-audience":
		claims["aud"] = "another-client"
	case "expired":
		claims["iat"], claims["exp"] = now.Add(-2*lifetime).Unix(), now.Add(-lifetime).Unix()
	case "wrong-key":
		var err error
		if key.Key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader); err != nil {
			return "", err
		}
	}
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: key}, nil)
	if err != nil {
		return "", err
	}
	token, err := jwt.Signed(signer).Claims(claims).Serialize()
	if err == nil && g.quirk == "unsigned" {
		header := base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none","kid":"` + key.KeyID + `"}`))
		token = header + "." + strings.Split(token, ".")[1] + "."
	}
	return token, err
}

func (p *Provider) userClaims() map[string]any {
	return map[string]any{
		"sub":            p.Subject(),
		"name":           "Test User",
		"email":          p.User(),
		"email_verified": !p.unverified.Load(),
	}
}

func (p *Provider) userinfo(w http.ResponseWriter, r *http.Request) {
	token, bearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	p.mu.Lock()
	g := p.access[token]
	live := bearer && g != nil && !g.revoked
	p.mu.Unlock()
	if !live {
		w.Header().Set("WWW-Authenticate", `Bearer error="invalid_token"`)
		refuse(w, http.StatusUnauthorized, "invalid_token", "the access token is unknown or revoked")
		return
	}
	answer(w, http.StatusOK, p.userClaims())
}

// revoke succeeds for an unknown token too, as RFC 7009 asks.
func (p *Provider) revoke(w http.ResponseWriter, r *http.Request, _ string) {
	token := r.PostFormValue("token")
	p.mu.Lock()
	for _, g := range []*grant{p.access[token], p.refresh[token]} {
		if g != nil {
			g.revoked = true
		}
	}
	p.mu.Unlock()
	answer(w, http.StatusOK, struct{}{})
}
