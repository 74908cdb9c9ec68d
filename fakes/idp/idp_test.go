package idp_test

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/coreos/go-oidc/v3/oidc"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/oauth2"

	"github.com/hermes-conformance/hermes-conformance/fakes/idp"
)

func TestIDP(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "fakes/idp")
}

func ExampleStart() {
	provider, err := idp.Start()
	if err != nil {
		panic(err)
	}
	defer provider.Close()

	_, err = oidc.NewProvider(context.Background(), provider.Issuer())
	fmt.Println(provider.User(), err)
	// Output: user@example.test <nil>
}

var _ = Describe("the issuer, as a standard client sees it", func() {
	var (
		fake     *idp.Provider
		issuer   *oidc.Provider
		client   oauth2.Config
		verifier string
	)

	BeforeEach(func(ctx SpecContext) {
		var err error
		fake, err = idp.Start()
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(fake.Close)
		issuer, err = oidc.NewProvider(ctx, fake.Issuer())
		Expect(err).NotTo(HaveOccurred())
		client = oauth2.Config{
			ClientID: fake.ClientID(), ClientSecret: fake.ClientSecret(),
			Endpoint: issuer.Endpoint(), RedirectURL: "http://app.example.test/back",
		}
		client.Endpoint.AuthStyle = oauth2.AuthStyleInHeader
		verifier = oauth2.GenerateVerifier()
	})

	authorize := func(options ...oauth2.AuthCodeOption) (int, url.Values) {
		req, err := http.NewRequest(http.MethodGet, client.AuthCodeURL("the-state", options...), nil)
		Expect(err).NotTo(HaveOccurred())
		resp, err := http.DefaultTransport.RoundTrip(req)
		Expect(err).NotTo(HaveOccurred())
		defer resp.Body.Close()
		back, err := url.Parse(resp.Header.Get("Location"))
		Expect(err).NotTo(HaveOccurred())
		return resp.StatusCode, back.Query()
	}
	code := func() string {
		_, result := authorize(oauth2.S256ChallengeOption(verifier), oidc.Nonce("the-nonce"))
		Expect(result.Get("state")).To(Equal("the-state"))
		return result.Get("code")
	}
	login := func(ctx context.Context) *oauth2.Token {
		token, err := client.Exchange(ctx, code(), oauth2.VerifierOption(verifier))
		Expect(err).NotTo(HaveOccurred())
		return token
	}
	userinfo := func(ctx context.Context, token *oauth2.Token) (*oidc.UserInfo, error) {
		return issuer.UserInfo(ctx, oauth2.StaticTokenSource(token))
	}
	refresh := func(ctx context.Context, token *oauth2.Token) (*oauth2.Token, error) {
		return client.TokenSource(ctx, &oauth2.Token{RefreshToken: token.RefreshToken}).Token()
	}

	DescribeTable("signs its user in", func(ctx SpecContext, style oauth2.AuthStyle) {
		client.Endpoint.AuthStyle = style
		token := login(ctx)

		id, err := issuer.Verifier(&oidc.Config{ClientID: fake.ClientID()}).Verify(ctx, token.Extra("id_token").(string))
		Expect(err).NotTo(HaveOccurred())
		Expect(id).To(And(HaveField("Nonce", "the-nonce"), HaveField("Subject", fake.Subject())))
		Expect(userinfo(ctx, token)).To(And(HaveField("Email", fake.User()), HaveField("EmailVerified", true)))
	},
		Entry("with the secret in a header", oauth2.AuthStyleInHeader),
		Entry("with the secret in the form", oauth2.AuthStyleInParams),
	)

	It("has the quirks of real providers, for one login", func(ctx SpecContext) {
		with := func(quirk string) url.Values {
			_, result := authorize(oauth2.S256ChallengeOption(verifier), oauth2.SetAuthURLParam("quirk", quirk))
			return result
		}
		token, err := client.Exchange(ctx, with("no-renewal:invalid_request").Get("code"), oauth2.VerifierOption(verifier))
		Expect(err).NotTo(HaveOccurred())
		Expect(refresh(ctx, token)).Error().To(MatchError(ContainSubstring("invalid_request")))

		token, err = client.Exchange(ctx, with("verified-in-userinfo").Get("code"), oauth2.VerifierOption(verifier))
		Expect(err).NotTo(HaveOccurred())
		id, err := issuer.Verifier(&oidc.Config{ClientID: fake.ClientID()}).Verify(ctx, token.Extra("id_token").(string))
		Expect(err).NotTo(HaveOccurred())
		var claims map[string]any
		Expect(id.Claims(&claims)).To(Succeed())
		Expect(claims).To(And(HaveKey("email"), Not(HaveKey("email_verified"))))
		Expect(userinfo(ctx, token)).To(HaveField("EmailVerified", true))

		Expect(with("no-offline-access")).To(HaveKey("code"))
		client.Scopes = []string{"offline_access"}
		Expect(with("no-offline-access").Get("error")).To(Equal("invalid_scope"))
		Expect(refresh(ctx, login(ctx))).NotTo(BeNil())
	})

	It("requires PKCE", func() {
		status, _ := authorize()
		Expect(status).To(Equal(http.StatusBadRequest))
	})

	DescribeTable("refuses an exchange", func(ctx SpecContext, spoil func(ctx context.Context, code string), why string) {
		code := code()
		spoil(ctx, code)
		Expect(client.Exchange(ctx, code, oauth2.VerifierOption(verifier))).Error().To(MatchError(ContainSubstring(why)))
	},
		Entry("with a wrong secret", func(context.Context, string) { client.ClientSecret = "x" }, "invalid_client"),
		Entry("with a wrong verifier", func(context.Context, string) { verifier = "x" }, "code_verifier"),
		Entry("with another redirect URI", func(context.Context, string) { client.RedirectURL += "x" }, "redirect_uri"),
		Entry("of a used code", func(ctx context.Context, code string) {
			Expect(client.Exchange(ctx, code, oauth2.VerifierOption(verifier))).NotTo(BeNil())
		}, "already used"),
	)

	It("rotates refresh tokens", func(ctx SpecContext) {
		first := login(ctx)
		second, err := refresh(ctx, first)
		Expect(err).NotTo(HaveOccurred())
		Expect(userinfo(ctx, second)).NotTo(BeNil())
		Expect(refresh(ctx, first)).Error().To(MatchError(ContainSubstring("invalid_grant")))
	})

	It("ends one login, and no other, when its token is revoked", func(ctx SpecContext) {
		ended, other := login(ctx), login(ctx)
		resp, err := http.PostForm(fake.Issuer()+"/revoke", url.Values{
			"token": {ended.RefreshToken}, "client_id": {fake.ClientID()}, "client_secret": {fake.ClientSecret()},
		})
		Expect(err).NotTo(HaveOccurred())
		defer resp.Body.Close()

		Expect(userinfo(ctx, ended)).Error().To(MatchError(ContainSubstring("401")))
		Expect(refresh(ctx, ended)).Error().To(HaveOccurred())
		Expect(userinfo(ctx, other)).NotTo(BeNil())
	})

	It("answers 503 during an outage, and keeps its tokens", func(ctx SpecContext) {
		token := login(ctx)
		fake.SetDown(true)
		Expect(userinfo(ctx, token)).Error().To(MatchError(ContainSubstring("503")))
		fake.SetDown(false)
		Expect(userinfo(ctx, token)).NotTo(BeNil())
	})

	It("can call the address unverified", func(ctx SpecContext) {
		fake.SetVerified(false)
		Expect(userinfo(ctx, login(ctx))).To(HaveField("EmailVerified", false))
	})
})
