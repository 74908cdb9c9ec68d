package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("dashboard", func() {
	BeforeEach(func() {
		GinkgoT().Setenv("HERMES_HOME", GinkgoT().TempDir())
		for _, name := range []string{"INSECURE", "OIDC_ISSUER", "OIDC_CLIENT_ID", "OIDC_CLIENT_SECRET", "ALLOW", "BASIC_AUTH_USERNAME", "BASIC_AUTH_PASSWORD", "BASIC_AUTH_SECRET"} {
			GinkgoT().Setenv("HERMES_DASHBOARD_"+name, "")
		}
	})

	// startAndStop returns what a dashboard prints when it is stopped as soon as it serves.
	startAndStop := func(args ...string) (string, error) {
		ctx, cancel := context.WithCancel(context.Background())
		cancel()
		var out strings.Builder
		root := rootCommand()
		root.SetOut(&out)
		root.SetErr(&out)
		root.SetArgs(append([]string{"dashboard", "--port", "0"}, args...))
		err := root.ExecuteContext(ctx)
		return out.String(), err
	}
	secretFile := func(content string) string {
		path := filepath.Join(GinkgoT().TempDir(), "secret")
		Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
		return path
	}

	It("serves on loopback by default, with no warning", func() {
		Expect(startAndStop()).To(MatchRegexp(`^Serving the dashboard at http://127\.0\.0\.1:[1-9]\d*\n$`))
	})

	It("takes insecure mode from the variable, unless the flag says otherwise", func() {
		GinkgoT().Setenv("HERMES_DASHBOARD_INSECURE", "1")
		Expect(startAndStop()).To(ContainSubstring("insecure mode"))
		Expect(startAndStop("--insecure=false")).NotTo(ContainSubstring("insecure mode"))
	})

	It("warns of a provider that it will not use", func() {
		Expect(startAndStop("--oidc-issuer", "https://id.example.test", "--oidc-client-id", "id",
			"--oidc-client-secret-file", secretFile("s"), "--allow", "sub:a")).To(ContainSubstring("provider is not used"))
	})

	It("takes a password account from its variables", func() {
		GinkgoT().Setenv("HERMES_DASHBOARD_BASIC_AUTH_USERNAME", "kim")
		Expect(startAndStop()).Error().To(MatchError(ContainSubstring("both a user name and a password")))
		GinkgoT().Setenv("HERMES_DASHBOARD_BASIC_AUTH_PASSWORD", "a password")
		Expect(startAndStop()).To(ContainSubstring("provider is not used"))
	})

	DescribeTable("refuses to start", func(why string, args ...string) {
		_, err := startAndStop(args...)
		Expect(err).To(MatchError(ContainSubstring(why)))
	},
		Entry("on another host without a provider", "--insecure", "--host", "127.0.0.2"),
		Entry("there in spite of --insecure, from 0.18.0", "--host 127.0.0.1", "--host", "127.0.0.2", "--insecure", "--edition", "0.18.0"),
		Entry("with part of a provider", "issuer is missing", "--allow", "sub:a"),
		Entry("on a port that cannot be", "--port", "--port", "65536"),
		Entry("for one task", "--task", "--task", "a"),
	)

	It("prefers its flags to the provider's variables", func() {
		GinkgoT().Setenv("HERMES_DASHBOARD_OIDC_CLIENT_SECRET", "from the variable")
		GinkgoT().Setenv("HERMES_DASHBOARD_ALLOW", "a@example.test, sub:b,")
		Expect(dashboardFlags{}.provider()).To(And(
			HaveField("ClientSecret", "from the variable"), HaveField("Allow", []string{"a@example.test", "sub:b"})))
		Expect(dashboardFlags{secretFile: secretFile("\ufefffrom the file\r\n"), allow: []string{"sub:c"}}.provider()).To(And(
			HaveField("ClientSecret", "from the file"), HaveField("Allow", []string{"sub:c"})))
	})

	DescribeTable("refuses a secret file that is", func(content string) {
		Expect(readSecret(secretFile(content))).Error().To(MatchError(ContainSubstring("one line")))
	},
		Entry("empty", "\n"), Entry("two lines", "a\nb"), Entry("UTF-16", "a\x00b\x00"), Entry("too long", strings.Repeat("a", maxSecretBytes+1)),
	)
})
