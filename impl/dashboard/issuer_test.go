package dashboard

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
)

// oddIssuer answers whatever a spec makes it: it plays the providers that
// differ from fakes/idp.
type oddIssuer struct {
	discovery, claims, userinfo object
	published, signing          *ecdsa.PrivateKey
	refreshToken                string
	// refusals answer the next token requests.
	refusals chan oddRefusal
	form     chan url.Values // of the token request
}

type oddRefusal struct {
	status int
	code   string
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
		select {
		case refusal := <-o.refusals:
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(refusal.status)
			Expect(json.NewEncoder(w).Encode(object{"error": refusal.code, "error_description": "its own reason"})).To(Succeed())
			return
		default:
		}
		o.form <- r.PostForm
		signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: o.signing}, nil)
		Expect(err).NotTo(HaveOccurred())
		id, err := jwt.Signed(signer).Claims(o.claims).Claims(object{"nonce": r.PostForm.Get("code")}).Serialize()
		Expect(err).NotTo(HaveOccurred())
		body = object{"access_token": "a", "token_type": "Bearer", "id_token": id, "refresh_token": o.refreshToken}
	}
	w.Header().Set("Content-Type", "application/json")
	Expect(json.NewEncoder(w).Encode(body)).To(Succeed())
}

var _ = Describe("other providers", func() {
	const email = "kim@example.test"
	var (
		o   *oddIssuer
		c   *client
		log *gbytes.Buffer
	)
	BeforeEach(func() {
		key := newKey()
		o = &oddIssuer{published: key, signing: key, form: make(chan url.Values, 4), refusals: make(chan oddRefusal, 1)}
		log = gbytes.NewBuffer()
		server := httptest.NewServer(o)
		DeferCleanup(server.Close)
		o.discovery = object{
			"issuer": server.URL, "authorization_endpoint": server.URL, "token_endpoint": server.URL + "/token",
			"jwks_uri": server.URL + "/keys", "userinfo_endpoint": server.URL + "/userinfo",
			"id_token_signing_alg_values_supported": []string{"ES256"},
		}
		o.claims = object{"iss": server.URL, "aud": "id", "sub": "kim", "exp": time.Now().Add(time.Hour).Unix(), "email": email, "email_verified": true}
		o.userinfo = object{"sub": "kim", "email": email, "email_verified": true}
		c = visitor(newServer(Options{
			Host: remoteHost, Logger: slog.New(slog.NewTextHandler(log, nil)),
			OIDC: &OIDC{Issuer: server.URL, ClientID: "id", ClientSecret: "s", Allow: []string{email, "sub:by-subject"}},
		}))
	})

	query := func(location string) url.Values {
		asked, err := url.Parse(location)
		Expect(err).NotTo(HaveOccurred())
		return asked.Query()
	}
	// approve sends the nonce as the code, which is how the issuer learns it.
	approve := func(asked url.Values) reply {
		return c.get("/auth/callback?state=" + asked.Get("state") + "&code=" + asked.Get("nonce"))
	}
	refuse := func(asked url.Values, code string) reply {
		return c.get("/auth/callback?state=" + asked.Get("state") + "&error_description=its+own+reason&error=" + code)
	}
	login := func() reply {
		asked := query(c.begin("/"))
		Expect(asked.Get("scope")).To(Equal("openid email profile"))
		return approve(asked)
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
		Entry("works with email_verified in userinfo alone, as on Okta", 302, func() { delete(o.claims, "email_verified") }),
		Entry("needs no userinfo for a subject that may enter", 302, func() { delete(o.claims, "email_verified"); o.claims["sub"] = "by-subject" }),
		Entry("fails without email_verified", 403, func() { delete(o.claims, "email_verified"); delete(o.userinfo, "email_verified") }),
		Entry("fails when the ID token denies it", 403, func() { o.claims["email_verified"] = false }),
		Entry("fails when userinfo verifies another address", 403, func() { delete(o.claims, "email_verified"); o.userinfo["email"] = "lee@example.test" }),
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

	DescribeTable("a refused code", func(status int, code string, want int) {
		o.refusals <- oddRefusal{status, code}
		Expect(login()).To(haveStatus(want))
		Expect(log).To(gbytes.Say("its own reason"))
	}, Entry(nil, 400, "invalid_request", 400), Entry(nil, 403, "invalid_grant", 400), Entry(nil, 401, "invalid_client", 503))

	Context("that renews", func() {
		BeforeEach(func() {
			o.refreshToken = "r"
			Expect(login()).To(redirectTo("/"))
			advance(c.server, maxGrantLife)
		})

		DescribeTable("leads to the login after", func(status int, code string) {
			o.refusals <- oddRefusal{status, code}
			Expect(c.get("/")).To(redirectTo(HavePrefix("/login?")))
			Expect(c.cookies).To(BeEmpty())
			Expect(log).To(gbytes.Say("its own reason"))
		},
			Entry(nil, 400, "invalid_request"), Entry(nil, 400, "invalid_scope"), Entry(nil, 400, "unauthorized_client"), Entry(nil, 401, "invalid_client"),
			Entry(nil, 403, "access_denied"), Entry(nil, 200, "bad_refresh_token"), Entry(nil, 401, ""), Entry(nil, 500, "invalid_grant"),
		)

		DescribeTable("keeps the session through", func(status int, code string) {
			o.refusals <- oddRefusal{status, code}
			Expect(c.get("/")).To(And(haveStatus(http.StatusServiceUnavailable), HaveField("Body", ContainSubstring(`href="/login"`))))
			Expect(log).To(gbytes.Say("its own reason"))
			Expect(c.get("/api/sessions")).To(showMarker())
		}, Entry(nil, 502, ""), Entry(nil, 429, "too_many_requests"), Entry(nil, 400, "temporarily_unavailable"), Entry(nil, 500, "server_error"))

		It("leads to the login when the new ID token is no good", func() {
			o.claims["aud"] = "other"
			Expect(c.get("/api/sessions")).To(beRefused("session_expired"))
		})
	})

	Context("that lists offline_access", func() {
		var asked url.Values
		BeforeEach(func() {
			o.discovery["scopes_supported"] = []string{"openid", "offline_access"}
			asked = query(c.begin("/x"))
			Expect(asked.Get("scope")).To(HaveSuffix(" offline_access"))
			Expect(asked).NotTo(HaveKey("prompt"))
		})

		DescribeTable("logs in without it when that is refused", func(refused func() reply) {
			again := query(refused().Location())
			Expect(again.Get("scope")).To(Equal("openid email profile"))
			Expect(log).To(gbytes.Say("its own reason"))
			Expect(approve(again)).To(redirectTo("/x"))
			Expect(c.get("/api/sessions")).To(showMarker())
		},
			Entry("at the authorization, as by Authelia", func() reply { return refuse(asked, "invalid_scope") }),
			Entry("at the exchange", func() reply { o.refusals <- oddRefusal{400, "not_allowed"}; return approve(asked) }),
		)

		It("tries again only once, and not against the visitor's will", func() {
			Expect(refuse(query(refuse(asked, "invalid_scope").Location()), "invalid_scope")).To(haveStatus(http.StatusBadRequest))
			Expect(refuse(query(c.begin("/")), "access_denied")).To(haveStatus(http.StatusBadRequest))
		})

		It("leaves it out when the visitor starts again after a denial, as by Okta's policy", func() {
			Expect(refuse(asked, "access_denied")).To(haveStatus(http.StatusBadRequest))
			Expect(log).To(gbytes.Say("its own reason"))
			Expect(login()).To(redirectTo("/"))
			Expect(query(c.begin("/")).Get("scope")).To(HaveSuffix(" offline_access"))
		})

		DescribeTable("asks for consent only after it was ignored", func(refreshToken, prompt string) {
			o.refreshToken = refreshToken
			Expect(approve(asked)).To(redirectTo("/x"))
			Expect(query(c.begin("/")).Get("prompt")).To(Equal(prompt))
		}, Entry(nil, "", "consent"), Entry(nil, "r", ""))
	})

	It("ends a session with its grant when there is no refresh token", func() {
		Expect(login()).To(redirectTo("/"))
		Expect(c.cookies).NotTo(HaveKey(renewalCookie))
		advance(c.server, maxGrantLife)
		Expect(c.get("/api/sessions")).To(beRefused("session_expired"))
	})
})
