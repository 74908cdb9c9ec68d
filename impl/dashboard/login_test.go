package dashboard

import (
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/hermes-conformance/hermes-conformance/fakes/idp"
)

func beRefused(code string) types.GomegaMatcher {
	return And(haveStatus(http.StatusUnauthorized), HaveField("JSON()", HaveKeyWithValue("error", code)))
}

var _ = Describe("the OAuth gate", func() {
	var (
		fake   *idp.Provider
		config *OIDC
		s      *Server
		c      *client
	)
	BeforeEach(func() { fake, config = startIssuer() })
	JustBeforeEach(func() {
		s = newServer(Options{Host: remoteHost, OIDC: config})
		c = visitor(s)
	})

	It("takes a visitor from a page through the login and back", func() {
		Expect(c.get("/api/sessions")).To(beRefused("unauthenticated"))
		Expect(c.get("/?a=1")).To(redirectTo("/login?next=%2F%3Fa%3D1"))
		Expect(c.get("/login?next=%2F%3Fa%3D1").Body).To(ContainSubstring(`href="/auth/login?next=%2F%3Fa%3D1&amp;provider=oidc"`))
		Expect(c.login("/?a=1")).To(redirectTo("/?a=1"))

		Expect(c.cookies).To(And(HaveLen(2), HaveKey(sessionCookie), HaveKey(renewalCookie)))
		Expect(c.get("/api/sessions")).To(showMarker())
		Expect(c.get("/api/auth/me").JSON()).To(HaveKeyWithValue("email", fake.User()))
		Expect(c.get("/")).To(And(haveStatus(http.StatusOK), Not(HaveField("Body", ContainSubstring("TOKEN")))))
	})

	It("knows one provider", func() {
		Expect(c.get("/api/auth/providers").JSON()).To(HaveKeyWithValue("providers", ConsistOf(HaveKeyWithValue("name", "oidc"))))
		Expect(c.get("/auth/login?provider=other")).To(haveStatus(http.StatusNotFound))
	})

	DescribeTable("opens no session", func(status int, callback func() string) {
		Expect(c.get(callback())).To(haveStatus(status))
		Expect(c.get("/api/sessions")).To(beRefused("unauthenticated"))
	},
		Entry("for a wrong state", 400, func() string { return withParam(c.approve(c.begin("/")), "state", "x") }),
		Entry("for a wrong code", 400, func() string { return withParam(c.approve(c.begin("/")), "code", "x") }),
		Entry("for a cancelled login", 400, func() string { return withParam(c.approve(c.begin("/")), "code", "") }),
		Entry("for a wrong nonce", 400, func() string { return c.approve(withParam(c.begin("/"), "nonce", "x")) }),
		Entry("for another PKCE challenge", 400, func() string { return c.approve(withParam(c.begin("/"), "code_challenge", "x")) }),
		Entry("for another browser's login", 400, func() string { return c.approve(visitor(s).begin("/")) }),
		Entry("for a login that took too long", 400, func() string {
			defer advance(s, loginLife)
			return c.approve(c.begin("/"))
		}),
		Entry("for a login that was used before", 400, func() string {
			location, twin := c.begin("/"), visitor(s)
			twin.cookies = maps.Clone(c.cookies)
			Expect(twin.get(c.approve(location))).To(redirectTo("/"))
			return c.approve(location)
		}),
		Entry("for an unverified address", 403, func() string {
			fake.SetVerified(false)
			return c.approve(c.begin("/"))
		}),
		Entry("during an outage", 503, func() string {
			defer fake.SetDown(true)
			return c.approve(c.begin("/"))
		}),
		Entry("when the issuer has gone", 503, func() string {
			defer fake.Close()
			return c.approve(c.begin("/"))
		}),
	)

	It("starts during an outage, and recovers", func() {
		fake.SetDown(true)
		Expect(c.get("/auth/login?provider=oidc")).To(haveStatus(http.StatusServiceUnavailable))
		Expect(c.get("/api/status")).To(haveStatus(http.StatusOK))
		fake.SetDown(false)
		Expect(c.login("/")).To(redirectTo("/"))
	})

	Context("whose list has someone else", func() {
		BeforeEach(func() { config.Allow = []string{"other@example.test"} })
		It("refuses a user whom the provider approves", func() {
			Expect(c.login("/")).To(haveStatus(http.StatusForbidden))
			Expect(c.cookies).To(BeEmpty())
		})
	})

	DescribeTable("lands on / when next is", func(next string) {
		Expect(c.login(next)).To(redirectTo("/"))
	},
		EntryDescription("%.30q"),
		Entry(nil, ""), Entry(nil, "https://other.test/"), Entry(nil, "//other.test/x"), Entry(nil, "///other.test"),
		Entry(nil, `/\other.test`), Entry(nil, "/\t/other.test"), Entry(nil, "/%2Fother.test"), Entry(nil, "javascript:x"),
		Entry(nil, "/a/../../b"), Entry(nil, "/%2e%2e/b"), Entry(nil, "/auth/login?provider=oidc"), Entry(nil, "/"+strings.Repeat("a", maxNextBytes)),
	)

	Context("with a session", func() {
		JustBeforeEach(func() { Expect(c.login("/")).To(redirectTo("/")) })
		theSession := func() *session {
			found, _ := s.gate.(*oauthGate).sessions.get(time.Now(), c.cookies[sessionCookie])
			return found
		}

		It("ends it on the server and at the provider at logout", func(ctx SpecContext) {
			copied, ended := maps.Clone(c.cookies), theSession()
			Expect(c.do(http.MethodPost, "/auth/logout")).To(redirectTo("/login"))
			Expect(c.cookies).To(BeEmpty())

			c.cookies = copied
			Expect(c.get("/api/sessions")).To(beRefused("session_expired"))
			Expect(c.cookies).To(BeEmpty())
			Expect(newProvider(config).renew(ctx, ended.user, ended.refreshToken)).Error().To(MatchError(errRejected))
		})

		It("keeps it when a link or another site asks for a logout", func() {
			Expect(c.get("/auth/logout")).To(haveStatus(http.StatusMethodNotAllowed))
			c.header.Set("Origin", "https://other.test")
			Expect(c.do(http.MethodPost, "/auth/logout")).To(haveStatus(http.StatusForbidden))
			Expect(c.get("/api/sessions")).To(showMarker())
		})

		It("renews it for parallel requests, until its life is over", func() {
			for range 2 {
				advance(s, maxGrantLife)
				var tabs sync.WaitGroup
				for range 4 {
					tabs.Go(func() {
						defer GinkgoRecover()
						Expect(c.get("/api/sessions")).To(showMarker())
					})
				}
				tabs.Wait()
			}
			advance(s, sessionLife-2*maxGrantLife)
			Expect(c.get("/api/sessions")).To(beRefused("session_expired"))
		})

		DescribeTable("does not renew it", func(ctx SpecContext, change func(SpecContext)) {
			change(ctx)
			Expect(c.get("/api/sessions")).To(showMarker())
			advance(s, maxGrantLife)
			Expect(c.get("/api/sessions")).To(beRefused("session_expired"))
		},
			Entry("without the renewal cookie", func(SpecContext) { delete(c.cookies, renewalCookie) }),
			Entry("for a user who may no longer enter", func(SpecContext) { fake.SetVerified(false) }),
			Entry("that the provider has revoked", func(ctx SpecContext) {
				Expect(newProvider(config).revoke(ctx, theSession().refreshToken)).To(Succeed())
			}),
		)

		It("replaces a lost session cookie, if the provider agrees", func() {
			delete(c.cookies, sessionCookie)
			Expect(c.get("/api/sessions")).To(And(showMarker(), HaveField("Cookies", HaveLen(2))))
			fake.SetVerified(false)
			Expect(c.get("/api/sessions")).To(showMarker())
			c.cookies[sessionCookie] = "dead"
			Expect(c.get("/api/sessions")).To(beRefused("session_expired"))
		})

		It("does not take the session cookie for the renewal cookie", func() {
			c.cookies = map[string]string{renewalCookie: c.cookies[sessionCookie]}
			Expect(c.get("/api/sessions")).To(beRefused("session_expired"))
		})

		DescribeTable("ends it at a logout that lacks", func(name string) {
			copied := maps.Clone(c.cookies)
			delete(c.cookies, name)
			Expect(c.do(http.MethodPost, "/auth/logout")).To(redirectTo("/login"))
			c.cookies = copied
			Expect(c.get("/api/sessions")).To(beRefused("session_expired"))
		}, Entry(nil, sessionCookie), Entry(nil, renewalCookie))

		It("keeps it through an outage, without trusting it past its grant", func() {
			fake.SetDown(true)
			Expect(c.get("/api/sessions")).To(showMarker())
			advance(s, maxGrantLife)
			Expect(c.get("/api/sessions")).To(haveStatus(http.StatusServiceUnavailable))
			fake.SetDown(false)
			Expect(c.get("/api/sessions")).To(showMarker())
		})
	})

	DescribeTable("behind a proxy", func(proto, prefix, namePrefix, cookiePath string) {
		c.header.Set("X-Forwarded-Proto", proto)
		c.header.Set("X-Forwarded-Prefix", prefix)
		prefix = strings.TrimSuffix(prefix, "/")
		Expect(c.get("/api/sessions").JSON()).To(HaveKeyWithValue("login_url", prefix+"/login"))
		Expect(c.get("/")).To(redirectTo(HavePrefix(prefix + "/login?")))
		Expect(c.get("/login").Body).To(And(ContainSubstring(`"%s/auth/login?`, prefix), ContainSubstring(`"%s/assets/`, prefix)))
		Expect(c.begin("/")).To(ContainSubstring(url.QueryEscape(proto + "://" + remoteHost + prefix + "/auth/callback")))

		done := c.login("/x")
		Expect(done).To(redirectTo(prefix + "/x"))
		Expect(done.Cookies).To(HaveEach(And(
			HaveField("Name", HavePrefix(namePrefix+"hermes_")), HaveField("Path", cookiePath),
			HaveField("Secure", proto == "https"), HaveField("HttpOnly", true), HaveField("SameSite", http.SameSiteLaxMode),
		)))
		Expect(c.get("/api/sessions")).To(showMarker())
		Expect(c.do(http.MethodPost, "/auth/logout")).To(redirectTo(prefix + "/login"))
		Expect(c.cookies).To(BeEmpty())
	},
		EntryDescription("on %s under %q names its cookies %q… for %s"),
		Entry(nil, "http", "", "", "/"), Entry(nil, "https", "/", "__Host-", "/"),
		Entry(nil, "http", "/a/b/", "", "/a/b"), Entry(nil, "https", "/hermes", "__Secure-", "/hermes"),
	)

	DescribeTable("refuses", func(header, value string) {
		c.header.Set(header, value)
		Expect(c.get("/")).To(And(haveStatus(http.StatusBadRequest), HaveField("Body", ContainSubstring(header))))
	},
		EntryDescription("%s: %.30s"),
		Entry(nil, "X-Forwarded-Proto", "ftp"), Entry(nil, "X-Forwarded-Prefix", "//other.test"), Entry(nil, "X-Forwarded-Prefix", "//"),
		Entry(nil, "X-Forwarded-Prefix", "/a/.."), Entry(nil, "X-Forwarded-Prefix", "/a;b"), Entry(nil, "X-Forwarded-Prefix", `/a"b`),
		Entry(nil, "X-Forwarded-Prefix", "a"), Entry(nil, "X-Forwarded-Prefix", "/"+strings.Repeat("a", maxPrefixBytes)),
	)
})

var _ = DescribeTable("the list of who may enter", func(entry string, who user, allowed bool) {
	Expect(OIDC{Allow: []string{entry}}.allows(who)).To(Equal(allowed))
},
	Entry("ignores the case of an address", "Kim@Example.test", user{email: "kim@example.TEST", emailVerified: true}, true),
	Entry("does not take the Kelvin sign for a k", "kim@example.test", user{email: "\u212aim@example.test", emailVerified: true}, false),
	Entry("takes a subject without an address", "sub:Ab", user{subject: "Ab"}, true),
	Entry("minds the case of a subject", "sub:Ab", user{subject: "ab"}, false),
	Entry("does not take a subject for an address", "kim@example.test", user{subject: "kim@example.test", emailVerified: true}, false),
)

var _ = Describe("a full store", func() {
	It("drops its oldest value", func() {
		now, kept := time.Now(), newStore[int](time.Hour, 3)
		handles := strings.Fields("a b c d e")
		for i, handle := range handles {
			kept.add(now.Add(time.Duration(i)*time.Second), handle, i)
		}
		for i, handle := range handles {
			_, found := kept.get(now, handle)
			Expect(found).To(Equal(i >= 2), "value %d", i)
		}
	})
})
