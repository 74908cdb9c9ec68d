//go:build e2e

// Package dashboard_test runs the dashboard as a container, and polls it the
// way a portal does.
package dashboard_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/network"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	tc "github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/wait"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/testenv"
	"github.com/hermes-conformance/hermes-conformance/fakes/idp"
)

func TestDashboard(t *testing.T) {
	// The reaper's image would have to be pulled.
	t.Setenv("TESTCONTAINERS_RYUK_DISABLED", "true")
	// Inside a container the library would look for ports at the bridge, and ours are on loopback.
	t.Setenv("TESTCONTAINERS_HOST_OVERRIDE", "127.0.0.1")
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(patience)
	SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	RunSpecs(t, "e2e/dashboard")
}

const (
	patience   = time.Minute
	port       = "9119/tcp"
	dockerfile = `FROM scratch
COPY hermes-sandbox /
USER 65534
ENTRYPOINT ["/hermes-sandbox", "dashboard"]
`
)

// buildImage compiles the command for the daemon's platform, and puts it alone in an image.
func buildImage(ctx context.Context) string {
	GinkgoHelper()
	provider, err := tc.NewDockerProvider()
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(provider.Close)
	arch, err := exec.Command("docker", "version", "--format", "{{.Server.Arch}}").Output()
	Expect(err).NotTo(HaveOccurred())
	GinkgoT().Setenv("GOOS", "linux")
	GinkgoT().Setenv("GOARCH", strings.TrimSpace(string(arch)))
	folder := filepath.Dir(testenv.Build("impl/cmd/hermes-sandbox"))
	Expect(os.WriteFile(filepath.Join(folder, "Dockerfile"), []byte(dockerfile), 0o644)).To(Succeed())

	image, err := provider.BuildImage(ctx, &tc.ContainerRequest{FromDockerfile: tc.FromDockerfile{
		Context: folder, Repo: "hermes-conformance-e2e-dashboard", Tag: strings.ToLower(rand.Text()),
	}})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() {
		out, err := exec.Command("docker", "rmi", image).CombinedOutput()
		Expect(err).NotTo(HaveOccurred(), "%s", out)
	})
	return image
}

func logs(ctx context.Context, c tc.Container) string {
	GinkgoHelper()
	reader, err := c.Logs(ctx)
	Expect(err).NotTo(HaveOccurred())
	defer reader.Close()
	text, err := io.ReadAll(reader)
	Expect(err).NotTo(HaveOccurred())
	return string(text)
}

// get makes an anonymous request, follows no redirect, and returns the status and any JSON.
func get(url string) (status int, body any) {
	GinkgoHelper()
	req, err := http.NewRequest(http.MethodGet, url, nil)
	Expect(err).NotTo(HaveOccurred())
	resp, err := (&http.Transport{DisableKeepAlives: true, ResponseHeaderTimeout: patience}).RoundTrip(req)
	Expect(err).NotTo(HaveOccurred())
	defer resp.Body.Close()
	if resp.Header.Get("Content-Type") == "application/json" {
		Expect(json.NewDecoder(resp.Body).Decode(&body)).To(Succeed())
	}
	return resp.StatusCode, body
}

func expectHealthy(base string, oauth bool) {
	GinkgoHelper()
	status, body := get(base + "/api/status")
	Expect(status).To(Equal(http.StatusOK))
	Expect(body).To(And(
		HaveKeyWithValue("auth_required", oauth),
		HaveKeyWithValue("version", Not(BeEmpty())),
		HaveKeyWithValue("daemon_reachable", false), // The image has no docker command.
	))
	status, _ = get(base + "/api/sessions")
	Expect(status).To(Equal(http.StatusUnauthorized))
}

var _ = Describe("the dashboard in an image of its own", Ordered, ContinueOnFailure, func() {
	var image string
	BeforeAll(func(ctx SpecContext) {
		GinkgoT().Setenv("DOCKER_HOST", testenv.Docker())
		image = buildImage(ctx)
	})

	type env = map[string]string
	run := func(ctx context.Context, options ...tc.ContainerCustomizer) tc.Container {
		GinkgoHelper()
		c, err := tc.Run(ctx, image, options...)
		DeferCleanup(func() error { return tc.TerminateContainer(c, tc.StopTimeout(0)) })
		Expect(err).NotTo(HaveOccurred())
		return c
	}
	// publish serves on every interface of the container, but only on this machine's loopback.
	publish := func(ctx context.Context, vars env, args ...string) (tc.Container, string) {
		GinkgoHelper()
		c := run(ctx, tc.WithEnv(vars), tc.WithCmd(append(args, "--host", "0.0.0.0")...), tc.WithExposedPorts(port),
			tc.WithHostConfigModifier(func(host *container.HostConfig) {
				host.ReadonlyRootfs = true
				host.PortBindings = network.PortMap{network.MustParsePort(port): {{HostIP: netip.MustParseAddr("127.0.0.1"), HostPort: "0"}}}
			}),
			tc.WithWaitStrategy(wait.ForHTTP("/api/status").WithPort(port).WithStartupTimeout(patience)))
		base, err := c.PortEndpoint(ctx, port, "http")
		Expect(err).NotTo(HaveOccurred())
		return c, base
	}
	// Nothing listens on this port of the container's own loopback.
	const absentIssuer = "http://127.0.0.1:1"

	DescribeTable("serves in insecure mode, warns, and stops cleanly", func(ctx SpecContext, vars env, args []string) {
		c, base := publish(ctx, vars, args...)
		expectHealthy(base, false)
		Expect(logs(ctx, c)).To(ContainSubstring("insecure mode"))

		Expect(c.Stop(ctx, new(patience))).To(Succeed())
		Expect(c.State(ctx)).To(HaveField("ExitCode", 0))
	},
		Entry("by flag", env{}, []string{"--insecure"}),
		Entry("by variable", env{"HERMES_DASHBOARD_INSECURE": "1"}, []string{}),
	)

	It("serves its status under OAuth, even while the issuer is down", func(ctx SpecContext) {
		c, base := publish(ctx, env{
			"HERMES_DASHBOARD_OIDC_ISSUER": absentIssuer, "HERMES_DASHBOARD_OIDC_CLIENT_ID": "id",
			"HERMES_DASHBOARD_OIDC_CLIENT_SECRET": "the-secret", "HERMES_DASHBOARD_ALLOW": "a@example.test, sub:b",
		})
		expectHealthy(base, true)
		status, _ := get(base + "/auth/login?provider=oidc")
		Expect(status).To(Equal(http.StatusServiceUnavailable))
		Eventually(logs).WithArguments(ctx, c).Should(And(ContainSubstring("connection refused"), Not(ContainSubstring("the-secret"))))
	})

	Context("on this machine's network", func() {
		BeforeEach(func() {
			if runtime.GOOS != "linux" {
				Skip("only on Linux does a container share this machine's loopback")
			}
		})
		share := func(ctx context.Context, options ...tc.ContainerCustomizer) string {
			GinkgoHelper()
			c := run(ctx, append(options, tc.WithCmdArgs("--port", "0"),
				tc.WithHostConfigModifier(func(host *container.HostConfig) { host.NetworkMode = "host" }),
				tc.WithWaitStrategy(wait.ForLog("Serving").WithStartupTimeout(patience)))...)
			return regexp.MustCompile(`http://[\d.:]+`).FindString(logs(ctx, c))
		}

		It("serves on loopback with no settings at all", func(ctx SpecContext) {
			base := share(ctx)
			Expect(base).To(HavePrefix("http://127.0.0.1:"))
			expectHealthy(base, false)
		})

		It("logs a user in, with the secret from a file", func(ctx SpecContext) {
			fake, err := idp.Start()
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(fake.Close)
			base := share(ctx,
				tc.WithFiles(tc.ContainerFile{Reader: strings.NewReader(fake.ClientSecret() + "\n"), ContainerFilePath: "/secret", FileMode: 0o444}),
				tc.WithCmd("--host", "127.0.0.2", "--oidc-issuer", fake.Issuer(), "--oidc-client-id", fake.ClientID(),
					"--oidc-client-secret-file", "/secret", "--allow", "sub:"+fake.Subject()))
			expectHealthy(base, true)

			jar, err := cookiejar.New(nil)
			Expect(err).NotTo(HaveOccurred())
			resp, err := (&http.Client{Jar: jar, Timeout: patience}).Get(base + "/auth/login?provider=oidc&next=/api/auth/me")
			Expect(err).NotTo(HaveOccurred())
			defer resp.Body.Close()
			Expect(resp).To(HaveHTTPBody(ContainSubstring(fake.User())))
		})
	})

	DescribeTable("exits, and says why", func(ctx SpecContext, vars env, why ...string) {
		c := run(ctx, tc.WithEnv(vars), tc.WithCmd("--host", "0.0.0.0"), tc.WithWaitStrategy(wait.ForExit().WithExitTimeout(patience)))
		Expect(c.State(ctx)).To(And(HaveField("Running", false), HaveField("ExitCode", Not(BeZero()))))
		for _, words := range why {
			Expect(logs(ctx, c)).To(ContainSubstring(words))
		}
	},
		Entry("with no provider and no opt-in", env{}, "no identity provider", "--oidc-issuer", "--insecure"),
		Entry("with the opt-in turned off", env{"HERMES_DASHBOARD_INSECURE": "0"}, "no identity provider"),
		Entry("with a typo in the opt-in", env{"HERMES_DASHBOARD_INSECURE": "ture"}, "HERMES_DASHBOARD_INSECURE", "ture"),
		Entry("when no one may enter", env{
			"HERMES_DASHBOARD_OIDC_ISSUER": absentIssuer, "HERMES_DASHBOARD_OIDC_CLIENT_ID": "id", "HERMES_DASHBOARD_OIDC_CLIENT_SECRET": "s",
		}, "who may enter is empty"),
	)
})
