package dashboard

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("the password login", func() {
	const secret = "0123456789abcdef"
	var c *client
	start := func(password string) *Server {
		return newServer(Options{Host: remoteHost, Password: &Password{User: "kim", Password: password, Secret: secret}})
	}
	post := func(contentType, body, peer string) reply {
		c.header.Set("Content-Type", contentType)
		defer c.header.Del("Content-Type")
		req := httptest.NewRequest(http.MethodPost, passwordPath, strings.NewReader(body))
		req.RemoteAddr = peer + ":1234"
		return c.send(req)
	}
	submitFrom := func(peer, password string) reply {
		form := url.Values{"provider": {"basic"}, "username": {"kim"}, "password": {password}, "next": {"/?a=1"}}
		return post("application/x-www-form-urlencoded", form.Encode(), peer)
	}
	submit := func(password string) reply { return submitFrom("192.0.2.1", password) }

	BeforeEach(func() { c = visitor(start("right")) })

	It("takes the page's form, also under a prefix, and names the user", func() {
		c.header.Set("X-Forwarded-Prefix", "/p")
		Expect(c.get("/login?next=%2F%3Fa%3D1").Body).To(And(
			ContainSubstring(`action="/p/auth/password-login"`), ContainSubstring(`name="next" value="/?a=1"`), Not(ContainSubstring("Log in with"))))

		Expect(submit("wrong")).To(haveStatus(http.StatusUnauthorized))
		Expect(submit("right")).To(redirectTo("/p/?a=1"))
		Expect(c.get("/api/auth/me").JSON()).To(And(HaveKeyWithValue("user_id", "kim"), HaveKeyWithValue("provider", "basic")))
	})

	It("has no identity provider to go to", func() {
		Expect(c.get("/auth/login?provider=oidc")).To(haveStatus(http.StatusNotFound))
		Expect(c.get("/auth/callback?code=a&state=b")).To(haveStatus(http.StatusBadRequest))
	})

	It("refuses a login from another site", func() {
		c.header.Set("Sec-Fetch-Site", "cross-site")
		Expect(submit("right")).To(haveStatus(http.StatusForbidden))
	})

	DescribeTable("refuses JSON that is", func(body string) {
		Expect(post("application/json", body, "192.0.2.1")).To(And(haveStatus(http.StatusBadRequest), HaveField("JSON()", HaveKey("detail"))))
	},
		Entry("cut off", `{"provider":`), Entry("of the wrong type", `{"password":1}`),
		Entry("too long", `{"next":"`+strings.Repeat("a", maxFormBytes)+`"}`),
	)

	It("limits the attempts of one address, for a minute", func() {
		for range maxAttempts {
			submit("wrong")
		}
		c.header.Set("X-Forwarded-For", "192.0.2.9")

		Expect(submit("right")).To(haveStatus(http.StatusTooManyRequests))
		Expect(submitFrom("192.0.2.2", "right")).To(haveStatus(http.StatusFound))
		advance(c.server, time.Minute)
		Expect(submit("right")).To(haveStatus(http.StatusFound))
	})

	DescribeTable("ends a session", func(end func(cookies map[string]string)) {
		submit("right")
		Expect(c.get("/api/sessions")).To(showMarker())
		cookies := maps.Clone(c.cookies)

		end(cookies)

		c.cookies = cookies
		Expect(c.get("/api/sessions")).To(haveStatus(http.StatusUnauthorized))
	},
		Entry("at logout", func(map[string]string) { c.do(http.MethodPost, logoutPath) }),
		Entry("when its time is up", func(map[string]string) { advance(c.server, sessionLife) }),
		Entry("when the password changes", func(map[string]string) { c.server = start("another") }),
		Entry("whose expiry was moved", func(cookies map[string]string) {
			for name := range cookies {
				cookies[name] = "9" + cookies[name]
			}
		}),
	)

	It("refuses a short secret", func() {
		Expect(New(Options{Host: remoteHost, Sandboxes: listing(), Password: &Password{"kim", "right", secret[1:]}})).Error().
			To(MatchError(ContainSubstring("at least 16 bytes")))
	})
})
