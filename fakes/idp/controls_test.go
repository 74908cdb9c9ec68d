package idp_test

import (
	"encoding/json"
	"io"
	"net/http"

	"github.com/coreos/go-oidc/v3/oidc"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/fakes/idp"
)

var _ = Describe("the issuer's controls", func() {
	var fake *idp.Provider
	BeforeEach(func() {
		var err error
		fake, err = idp.Start()
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(fake.Close)
	})
	ask := func(method, target string) string {
		req, err := http.NewRequest(method, fake.Issuer()+target, nil)
		Expect(err).NotTo(HaveOccurred())
		req.Header.Set("User-Agent", "the-test")
		resp, err := http.DefaultClient.Do(req)
		Expect(err).NotTo(HaveOccurred())
		defer resp.Body.Close()
		body, err := io.ReadAll(resp.Body)
		Expect(err).NotTo(HaveOccurred())
		return string(body)
	}
	userAgents := func(path string) (agents []string) {
		Expect(json.Unmarshal([]byte(ask(http.MethodGet, "/test/user-agents?path="+path)), &agents)).To(Succeed())
		return agents
	}

	DescribeTable("make an ID token with one flaw", func(ctx SpecContext, quirk, complaint string) {
		issuer, err := oidc.NewProvider(ctx, fake.Issuer())
		Expect(err).NotTo(HaveOccurred())
		verifier := issuer.Verifier(&oidc.Config{ClientID: fake.PublicClientID()})

		Expect(verifier.Verify(ctx, ask(http.MethodGet, "/test/id-token"))).To(HaveField("Subject", fake.Subject()))
		Expect(verifier.Verify(ctx, ask(http.MethodGet, "/test/id-token?quirk="+quirk))).Error().To(MatchError(ContainSubstring(complaint)))
	},
		Entry(nil, "wrong-issuer", "different provider"), Entry(nil, "wrong-audience", "audience"),
		Entry(nil, "wrong-key", "signature"), Entry(nil, "unsigned", `"none"`), Entry(nil, "expired", "expired"),
	)

	It("move the discovery document", func(ctx SpecContext) {
		ask(http.MethodPost, "/test/discovery?quirk=moved")

		Expect(oidc.NewProvider(ctx, fake.Issuer())).NotTo(BeNil())
		Expect(userAgents("/moved/.well-known/openid-configuration")).To(HaveLen(1))
	})

	It("tell who asked for a path, also in an outage", func() {
		fake.SetDown(true)
		ask(http.MethodGet, "/jwks")

		Expect(userAgents("/jwks")).To(Equal([]string{"the-test"}))
		Expect(userAgents("/token")).To(BeEmpty())
	})
})
