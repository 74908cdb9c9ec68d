//go:build e2e

package browser_test

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/testenv"
	"github.com/hermes-conformance/hermes-conformance/fakes/idp"
	"github.com/hermes-conformance/hermes-conformance/impl/dashboard"
	"github.com/hermes-conformance/hermes-conformance/impl/sandbox"
)

// twoSandboxes stands in for a daemon, which is down if err is set.
type twoSandboxes struct{ err error }

func (t twoSandboxes) List(context.Context, sandbox.ListOptions) ([]sandbox.Container, error) {
	created := time.Date(2026, 5, 28, 13, 45, 0, 0, time.UTC)
	return []sandbox.Container{
		{Task: "nightly-build", Profile: "default", ID: "3f2a91c07be4", State: "running", Created: created},
		{Task: strings.Repeat("longtask_", 7), Profile: "default", ID: "9c01d5e8a772", State: "exited", Created: created},
	}, t.err
}

// serve runs a dashboard at address, and returns where it listens and a way to stop it.
func serve(address string, options dashboard.Options) (string, func()) {
	GinkgoHelper()
	options.Version, options.Logger = "1.0.0", slog.New(slog.NewTextHandler(GinkgoWriter, nil))
	if options.Sandboxes == nil {
		options.Sandboxes = twoSandboxes{}
	}
	server, err := dashboard.New(options)
	Expect(err).NotTo(HaveOccurred())
	listener, err := net.Listen("tcp", address)
	Expect(err).NotTo(HaveOccurred())

	ctx, cancel := context.WithCancel(context.Background())
	result := make(chan error, 1)
	go func() { result <- server.Serve(ctx, listener) }()
	stop := sync.OnceFunc(func() {
		cancel()
		Expect(<-result).To(Succeed())
	})
	DeferCleanup(stop)
	return listener.Addr().String(), stop
}

// proxy passes requests on to address after edit has seen them, and returns its own address.
func proxy(address string, edit func(*http.Request)) string {
	front := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: address})
		r.Out.Host = r.In.Host
		edit(r.Out)
	}})
	DeferCleanup(front.Close)
	return front.Listener.Addr().String()
}

const anyPort = "127.0.0.1:0"

var _ = Describe("the page", func() {
	var t *tab
	BeforeEach(func() { t = openTab() })
	loopback := dashboard.Options{Host: "127.0.0.1"}

	DescribeTable("logs in and out", func(prefix, name string) {
		fake, err := idp.Start()
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(fake.Close)
		address, _ := serve(anyPort, dashboard.Options{Host: remoteHost, OIDC: &dashboard.OIDC{
			Issuer: fake.Issuer(), ClientID: fake.ClientID(), ClientSecret: fake.ClientSecret(), Allow: []string{fake.User()},
		}})
		if prefix != "" {
			address = proxy(address, func(r *http.Request) {
				inside, found := strings.CutPrefix(r.URL.Path, prefix)
				if !found {
					inside = "/outside-the-prefix"
				}
				r.URL.Path = inside
				r.Header.Set("X-Forwarded-Prefix", prefix)
			})
		}
		home := "http://" + strings.Replace(address, "127.0.0.1", remoteHost, 1) + prefix + "/"

		t.visit(home + "?kept=1")
		Expect(t.location()).To(HavePrefix(prefix + "/login?"))
		t.fitsEveryScreen(name + "-login")

		t.click("login")
		Eventually(t.text).Should(And(ContainSubstring("nightly-build"), ContainSubstring(fake.User()), ContainSubstring("1.0.0")))
		Expect(t.location()).To(Equal(prefix + "/?kept=1"))
		Expect(t.eval("document.cookie")).To(BeEmpty())
		t.fitsEveryScreen(name)

		t.click("logout")
		Eventually(t.location).Should(Equal(prefix + "/login"))
		t.visit(home)
		Expect(t.location()).To(HavePrefix(prefix + "/login?"))
	},
		Entry("at the root of a site", "", "oauth"),
		Entry("under a proxy's prefix", "/hermes", "proxied"),
	)

	It("does not reload for the identity probe, and reloads once for each restart of the server", func() {
		address, stop := serve(anyPort, loopback)
		t.visit("http://" + address)
		Eventually(t.eval).WithArguments("performance.getEntriesByName(location.origin + '/api/auth/me')[0].responseStatus").Should(BeEquivalentTo(401))
		t.poll(3)
		Expect(t.text()).To(ContainSubstring("nightly-build"))
		Expect(t.loads.Load()).To(BeEquivalentTo(1))
		t.fitsEveryScreen("token")

		for restarts := 1; restarts <= 2; restarts++ {
			stop()
			t.click("refresh")
			Eventually(t.text).Should(ContainSubstring("does not answer"))

			_, stop = serve(address, loopback)
			t.click("refresh")
			Eventually(t.text).Should(ContainSubstring("nightly-build"))
			t.poll(3)
			Expect(t.loads.Load()).To(BeEquivalentTo(1 + restarts))
		}
	})

	It("explains, and does not reload, when even a fresh token is refused", func() {
		address, _ := serve(anyPort, loopback)
		t.visit("http://" + proxy(address, func(r *http.Request) { r.Header.Del(dashboard.TokenHeader) }))

		Eventually(t.text).Should(ContainSubstring("refuses this page's token"))
		t.poll(3)
		Expect(t.loads.Load()).To(BeEquivalentTo(1))
	})

	It("says that the daemon is down", func() {
		address, _ := serve(anyPort, dashboard.Options{Host: "127.0.0.1", Sandboxes: twoSandboxes{errors.New("no answer from <b>the socket</b>")}})
		t.visit("http://" + address)

		Eventually(t.text).Should(And(ContainSubstring("unreachable"), ContainSubstring("no answer from <b>the socket</b>")))
		t.fitsEveryScreen("daemon-down")
	})

	It("shows a real container's label as text, through the command", func() {
		const label = `<script>document.title="ran"</script><img src=x>`
		testenv.Docker()
		home := testenv.Home()
		out, err := exec.Command("docker", "create", "--label", "hermes-agent=1", "--label", "hermes-profile="+filepath.Base(home),
			"--label", "hermes-task-id="+label, testenv.Image(), "true").CombinedOutput()
		Expect(err).NotTo(HaveOccurred(), "%s", out)

		command := exec.Command(testenv.Build("impl/cmd/hermes-sandbox"), "dashboard", "--port", "0")
		command.Env = append(os.Environ(), "HERMES_HOME="+home)
		session, err := gexec.Start(command, GinkgoWriter, GinkgoWriter)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(func() { Eventually(session.Interrupt()).Should(gexec.Exit(0)) })
		Eventually(session).Should(gbytes.Say(`http://\S+\s`))

		t.visit(string(regexp.MustCompile(`http://\S+`).Find(session.Out.Contents())))
		Eventually(t.text).Should(ContainSubstring(label))
		Expect(t.eval("document.querySelectorAll('#sandboxes td *').length")).To(BeZero())
		t.fitsEveryScreen("markup")
	})
})
