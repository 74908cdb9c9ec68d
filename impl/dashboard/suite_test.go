package dashboard

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/hermes-conformance/hermes-conformance/fakes/idp"
	"github.com/hermes-conformance/hermes-conformance/impl/sandbox"
)

func TestDashboard(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "impl/dashboard")
}

const (
	marker     = "gated-marker-7f3a"
	remoteHost = "dashboard.example.test"
)

// listFunc makes a function a Lister.
type listFunc func(context.Context) ([]sandbox.Container, error)

func (f listFunc) List(ctx context.Context, _ sandbox.ListOptions) ([]sandbox.Container, error) {
	return f(ctx)
}

func listing(sandboxes ...sandbox.Container) listFunc {
	return func(context.Context) ([]sandbox.Container, error) { return sandboxes, nil }
}

func newServer(options Options) *Server {
	GinkgoHelper()
	if options.Sandboxes == nil {
		options.Sandboxes = listing(sandbox.Container{Task: marker, State: "running"})
	}
	if options.Logger == nil {
		options.Logger = slog.New(slog.NewTextHandler(GinkgoWriter, nil))
	}
	s, err := New(options)
	Expect(err).NotTo(HaveOccurred())
	return s
}

func startIssuer() (*idp.Provider, *OIDC) {
	GinkgoHelper()
	fake, err := idp.Start()
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(fake.Close)
	return fake, &OIDC{Issuer: fake.Issuer(), ClientID: fake.ClientID(), ClientSecret: fake.ClientSecret(), Allow: []string{fake.User()}}
}

// advance moves the OAuth gate's clock on.
func advance(s *Server, by time.Duration) {
	gate := s.gate.(*oauthGate)
	now := gate.now
	gate.now = func() time.Time { return now().Add(by) }
}

// client keeps cookies and follows no redirect.
type client struct {
	server  *Server
	host    string
	header  http.Header
	cookies map[string]string
}

func visitor(s *Server) *client {
	return &client{server: s, host: s.options.Host, header: http.Header{}, cookies: map[string]string{}}
}

type reply struct {
	Status  int
	Header  http.Header
	Body    string
	Cookies []*http.Cookie
}

func (r reply) Location() string { return r.Header.Get("Location") }

func (r reply) JSON() (body any) {
	GinkgoHelper()
	Expect(json.Unmarshal([]byte(r.Body), &body)).To(Succeed(), r.Body)
	return body
}

func haveStatus(status int) types.GomegaMatcher { return HaveField("Status", status) }

func showMarker() types.GomegaMatcher { return HaveField("Body", ContainSubstring(marker)) }

func redirectTo(location any) types.GomegaMatcher {
	return And(haveStatus(http.StatusFound), HaveField("Location()", location))
}

func (c *client) get(target string) reply { return c.do(http.MethodGet, target) }

func (c *client) do(method, target string) reply {
	return c.send(httptest.NewRequest(method, target, nil))
}

func (c *client) send(req *http.Request) reply {
	req.Host, req.Header = c.host, c.header.Clone()
	for name, value := range c.cookies {
		req.AddCookie(&http.Cookie{Name: name, Value: value})
	}
	recorder := httptest.NewRecorder()
	c.server.handle(recorder, req)
	resp := recorder.Result()
	defer resp.Body.Close()
	for _, cookie := range resp.Cookies() {
		c.cookies[cookie.Name] = cookie.Value
		if cookie.MaxAge < 0 {
			delete(c.cookies, cookie.Name)
		}
	}
	return reply{resp.StatusCode, resp.Header, recorder.Body.String(), resp.Cookies()}
}

// begin starts a login, and returns the provider's address.
func (c *client) begin(next string) string {
	GinkgoHelper()
	start := c.get("/auth/login?provider=oidc&next=" + url.QueryEscape(next))
	Expect(start).To(haveStatus(http.StatusFound))
	return start.Location()
}

// approve visits the provider, and returns the callback as a proxy would pass it on.
func (c *client) approve(location string) string {
	GinkgoHelper()
	req, err := http.NewRequest(http.MethodGet, location, nil)
	Expect(err).NotTo(HaveOccurred())
	resp, err := http.DefaultTransport.RoundTrip(req)
	Expect(err).NotTo(HaveOccurred())
	defer resp.Body.Close()
	back, err := resp.Location()
	Expect(err).NotTo(HaveOccurred())
	return strings.TrimPrefix(back.RequestURI(), strings.TrimSuffix(c.header.Get("X-Forwarded-Prefix"), "/"))
}

func (c *client) login(next string) reply {
	GinkgoHelper()
	return c.get(c.approve(c.begin(next)))
}

func withParam(address, name, value string) string {
	GinkgoHelper()
	u, err := url.Parse(address)
	Expect(err).NotTo(HaveOccurred())
	query := u.Query()
	query.Set(name, value)
	u.RawQuery = query.Encode()
	return u.String()
}
