package dashboard

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/impl/sandbox"
)

// serve runs s on loopback until stop is called or the spec ends.
func serve(s *Server) (address string, stop func(), result chan error) {
	GinkgoHelper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Expect(err).NotTo(HaveOccurred())
	ctx, stop := context.WithCancel(context.Background())
	DeferCleanup(stop)
	result = make(chan error, 1)
	go func() { result <- s.Serve(ctx, listener) }()
	return listener.Addr().String(), stop, result
}

// exchange sends bytes that an HTTP client would tidy or refuse.
func exchange(address, request string) string {
	GinkgoHelper()
	conn, err := net.Dial("tcp", address)
	Expect(err).NotTo(HaveOccurred())
	defer conn.Close()
	Expect(conn.SetDeadline(time.Now().Add(time.Minute))).To(Succeed())
	// A server that refuses a request may close before it has read it all.
	_, _ = io.WriteString(conn, request)
	answer, _ := io.ReadAll(conn)
	return string(answer)
}

func rawRequest(method, target, host string, headers ...string) string {
	lines := append([]string{method + " " + target + " HTTP/1.1", "Host: " + host, "Connection: close"}, headers...)
	return strings.Join(lines, "\r\n") + "\r\n\r\n"
}

var _ = Describe("the server", func() {
	It("finishes a request in flight when it is stopped", func() {
		entered, release := make(chan struct{}), make(chan struct{})
		s := newServer(Options{Host: "localhost", Sandboxes: listFunc(func(ctx context.Context) ([]sandbox.Container, error) {
			close(entered)
			<-release
			return []sandbox.Container{{Task: marker}}, ctx.Err()
		})})
		address, stop, result := serve(s)
		go func() {
			defer GinkgoRecover()
			defer close(release)
			<-entered
			stop()
			Eventually(func() error {
				conn, err := net.Dial("tcp", address)
				if err == nil {
					conn.Close()
				}
				return err
			}, time.Minute).ShouldNot(Succeed())
		}()
		Expect(exchange(address, rawRequest("GET", "/api/sessions", "localhost", TokenHeader+": "+s.Token()))).To(ContainSubstring(marker))
		Eventually(result, time.Minute).Should(Receive(Succeed()))
	})

	It("refuses oversized headers", func() {
		address, _, _ := serve(newServer(Options{Host: "localhost"}))
		Expect(exchange(address, rawRequest("GET", "/", "localhost", "X: "+strings.Repeat("a", 40<<10)))).To(HavePrefix("HTTP/1.1 431"))
		Expect(exchange(address, rawRequest("GET", "/", "localhost", "X: "+strings.Repeat("a", 30<<10)))).To(HavePrefix("HTTP/1.1 200"))
	})

	It("bounds every wait for a client", func() {
		bounded := And(BeNumerically(">", 0), BeNumerically("<=", time.Minute))
		Expect(newServer(Options{Host: "localhost"}).httpServer()).To(And(
			HaveField("ReadTimeout", bounded), HaveField("WriteTimeout", bounded), HaveField("IdleTimeout", bounded),
		))
	})
})

var _ = Describe("the API", func() {
	withToken := func(list listFunc) *client {
		c := visitor(newServer(Options{Host: "localhost", Version: "1.2.3", Sandboxes: list}))
		c.header.Set(TokenHeader, c.server.Token())
		return c
	}
	three := listing(sandbox.Container{Task: "a", State: "running"}, sandbox.Container{Task: "b", State: "exited"}, sandbox.Container{Task: "c", State: "running"})

	It("counts the running sandboxes in its status", func() {
		Expect(withToken(three).get("/api/status").Body).To(MatchJSON(`{"version": "1.2.3", "gateway_state": null,
			"active_sessions": 2, "daemon_reachable": true, "auth_required": false, "auth_providers": []}`))
	})

	It("lets polls of the status share a listing", func() {
		var listings atomic.Int64
		c := withToken(func(context.Context) ([]sandbox.Container, error) { listings.Add(1); return nil, nil })
		start := time.Now()
		for range 50 {
			c.get("/api/status")
		}
		Expect(listings.Load()).To(BeNumerically("<=", 1+time.Since(start)/statusMaxAge))
	})

	It("says that the daemon is down, and why only behind the gate", func() {
		c := withToken(func(context.Context) ([]sandbox.Container, error) { return nil, errors.New("no socket at /" + marker) })
		Expect(c.get("/api/sessions")).To(And(haveStatus(http.StatusServiceUnavailable), showMarker()))
		Expect(c.get("/api/status")).To(And(haveStatus(http.StatusOK), Not(showMarker()), HaveField("JSON()", HaveKeyWithValue("daemon_reachable", false))))
	})

	It("pages through the sandboxes", func() {
		c := withToken(three)
		Expect(c.get("/api/sessions?limit=1&offset=1").JSON()).To(And(
			HaveKeyWithValue("sessions", ConsistOf(HaveKeyWithValue("id", "b"))), HaveKeyWithValue("total", 3.0),
		))
		Expect(c.get("/api/sessions?offset=9").Body).To(MatchJSON(`{"sessions": [], "total": 3, "limit": 100, "offset": 9}`))
		for _, query := range []string{"limit=0", "limit=1001", "limit=x", "offset=-1"} {
			Expect(c.get("/api/sessions?"+query)).To(haveStatus(http.StatusBadRequest), query)
		}
	})

	It("describes the settings", func() {
		c := withToken(three)
		Expect(c.get("/api/config/defaults").JSON()).To(HaveKeyWithValue("terminal", And(
			HaveKeyWithValue("lifetime_seconds", 300.0), HaveKeyWithValue("docker_orphan_reaper", true), HaveKeyWithValue("docker_volumes", BeEmpty()),
		)))
		Expect(c.get("/api/config/schema").JSON()).To(HaveKeyWithValue("fields",
			HaveKeyWithValue("terminal.docker_image", HaveKeyWithValue("description", Not(BeEmpty())))))
	})
})

// oddRequest spells a way to /api/sessions that passes by a public path.
func oddRequest(random *rand.Rand, host string, credential ...string) string {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	mostly := func(usual string, odd ...string) string { return pick(usual, usual, pick(odd...)) }

	open := pick("/api/status", "/api/config/schema", "/assets/", "/assets/app.js", "/login", "/auth/callback", "/api/auth/providers", "/")
	target := mostly("", "/", "/.", "http://"+host, "http://other.test", open+"?", open+"#")
	if random.IntN(3) == 0 {
		target += open + strings.Repeat(pick("/..", "/%2e%2e", "%2f..", "/..;", `\..`, "/%252e%252e", "/"), 1+random.IntN(3))
	}
	target += mostly("/api", "/API", "/%61pi", "/api/.", "/api/x/..") + mostly("/sessions", "//sessions", "%2fsessions", "/%73essions")
	target += mostly("", "/", "%00", ".js", ";"+open, "?"+open, "#"+open, "/../.."+open, "?token=")

	headers := credential
	for range random.IntN(4) {
		headers = append(headers, pick(
			TokenHeader+": "+pick("", "null", "undefined"), "Authorization: "+pick("Bearer", "Bearer ", "Bearer x", "Basic Og=="),
			"Cookie: "+pick("", "__Host-")+pick(sessionCookie, renewalCookie, loginCookie)+"="+pick("", `""`, "x"),
			"X-Forwarded-Prefix: "+pick(open, "/api", "/api/sessions"), "X-Forwarded-Proto: https", "X-Forwarded-For: 127.0.0.1",
			"X-Forwarded-Host: localhost", "X-Original-URL: "+open, "X-HTTP-Method-Override: GET", "Upgrade: websocket",
		))
	}
	method := mostly("GET", "HEAD", "POST", "PUT", "DELETE", "OPTIONS", "TRACE", "CONNECT", "get")
	return rawRequest(method, target, mostly(host, "", "localhost", host+open+"?", host+":x", "other.test"), headers...)
}

// findsMarker hands a request straight to the handler, even one that net/http would refuse for its Host.
func findsMarker(s *Server, request string) bool {
	req, err := http.ReadRequest(bufio.NewReader(strings.NewReader(request)))
	if err != nil {
		return false
	}
	recorder := httptest.NewRecorder()
	s.handle(recorder, req)
	return strings.Contains(recorder.Body.String(), marker)
}

var _ = DescribeTable("generated requests find gated data only with a credential", func(options Options) {
	_, options.OIDC = startIssuer()
	s := newServer(options)
	credential := TokenHeader + ": " + s.Token()
	if s.Token() == "" {
		c := visitor(s)
		c.login("/")
		credential = fmt.Sprintf("Cookie: %s=%s", sessionCookie, c.cookies[sessionCookie])
	}
	address, _, _ := serve(s)

	// Ginkgo prints the seed, and --seed repeats it.
	random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
	for range 200 {
		request := oddRequest(random, options.Host)
		Expect(exchange(address, request)).To(And(HavePrefix("HTTP/1.1 "), Not(ContainSubstring(marker))), "%s", request)
	}
	// A single spelling is about one request in a thousand, and sockets for so many would run out.
	for range 15000 {
		request := oddRequest(random, options.Host)
		Expect(findsMarker(s, request)).To(BeFalse(), "%s", request)
	}
	found := 0
	for range 500 {
		if findsMarker(s, oddRequest(random, options.Host, credential)) {
			found++
		}
	}
	Expect(found).To(BeNumerically(">", 10), "the generator seldom reaches the data")
},
	Entry("on loopback", Options{Host: "localhost"}),
	Entry("in insecure mode", Options{Host: remoteHost, Insecure: true}),
	Entry("under OAuth", Options{Host: remoteHost}),
)
