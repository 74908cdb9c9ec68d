package dashboard

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// oddIssuer answers whatever a spec makes it: it plays the providers that
// differ from fakes/idp. It issues no refresh token.
type oddIssuer struct {
	discovery, claims, userinfo object
	published, signing          *ecdsa.PrivateKey
	form                        chan url.Values // of the token request
}

func newKey() *ecdsa.PrivateKey {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	Expect(err).NotTo(HaveOccurred())
	return key
}

func (o *oddIssuer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	defer GinkgoRecover()
	var body any = o.discovery
	switch r.URL.Path {
	case "/keys":
		body = jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: o.published.Public()}}}
	case "/userinfo":
		body = o.userinfo
	case "/token":
		Expect(r.ParseForm()).To(Succeed())
		o.form <- r.PostForm
		signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: o.signing}, nil)
		Expect(err).NotTo(HaveOccurred())
		id, err := jwt.Signed(signer).Claims(o.claims).Claims(object{"nonce": r.PostForm.Get("code")}).Serialize()
		Expect(err).NotTo(HaveOccurred())
		body = object{"access_token": "a", "token_type": "Bearer", "id_token": id}
	}
	w.Header().Set("Content-Type", "application/json")
	Expect(json.NewEncoder(w).Encode(body)).To(Succeed())
}

var _ = Describe("other providers", func() {
	const email = "kim@example.test"
	var (
		o *oddIssuer
		c *client
	)
	BeforeEach(func() {
		key := newKey()
		o = &oddIssuer{published: key, signing: key, form: make(chan url.Values, 1)}
		server := httptest.NewServer(o)
		DeferCleanup(server.Close)
		o.discovery = object{
			"issuer": server.URL, "authorization_endpoint": server.URL, "token_endpoint": server.URL + "/token",
			"jwks_uri": server.URL + "/keys", "userinfo_endpoint": server.URL + "/userinfo",
			"id_token_signing_alg_values_supported": []string{"ES256"},
		}
		o.claims = object{"iss": server.URL, "aud": "id", "sub": "kim", "exp": time.Now().Add(time.Hour).Unix(), "email": email, "email_verified": true}
		o.userinfo = object{"sub": "kim", "email": email, "email_verified": true}
		c = visitor(newServer(Options{Host: remoteHost, OIDC: &OIDC{Issuer: server.URL, ClientID: "id", ClientSecret: "s", Allow: []string{email}}}))
	})

	// login sends the nonce as the code, which is how the issuer learns it.
	login := func() reply {
		asked, err := url.Parse(c.begin("/"))
		Expect(err).NotTo(HaveOccurred())
		Expect(asked.Query().Get("scope")).To(Equal("openid email profile"))
		return c.get("/auth/callback?state=" + asked.Query().Get("state") + "&code=" + asked.Query().Get("nonce"))
	}

	DescribeTable("a login", func(status int, change func()) {
		change()
		Expect(login()).To(haveStatus(status))
		if status == http.StatusFound {
			Expect(c.get("/api/sessions")).To(showMarker())
		} else {
			Expect(c.get("/api/sessions")).To(beRefused("unauthenticated"))
		}
	},
		Entry("works with the address in userinfo alone", 302, func() { delete(o.claims, "email") }),
		Entry("works with email_verified as text", 302, func() { o.claims["email_verified"] = "true" }),
		Entry("fails without email_verified", 403, func() { delete(o.claims, "email_verified") }),
		Entry("fails when userinfo is about someone else", 503, func() { delete(o.claims, "email"); o.userinfo["sub"] = "lee" }),
		Entry("fails for a token signed with another key", 503, func() { o.signing = newKey() }),
		Entry("fails for another client's token", 503, func() { o.claims["aud"] = "other" }),
		Entry("fails for another issuer's token", 503, func() { o.claims["iss"] = "https://other.test" }),
		Entry("fails for an expired token", 503, func() { o.claims["exp"] = 1 }),
	)

	It("sends the secret in the form to one that takes it only there", func() {
		o.discovery["token_endpoint_auth_methods_supported"] = []string{"client_secret_post"}
		Expect(login()).To(redirectTo("/"))
		Expect(o.form).To(Receive(HaveKeyWithValue("client_secret", []string{"s"})))
	})

	It("ends a session with its grant when there is no refresh token", func() {
		Expect(login()).To(redirectTo("/"))
		Expect(c.cookies).NotTo(HaveKey(renewalCookie))
		advance(c.server, maxGrantLife)
		Expect(c.get("/api/sessions")).To(beRefused("session_expired"))
	})
})
