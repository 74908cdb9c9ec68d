package spec

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

const (
	loopbackHost     = "127.0.0.1"
	publicHost       = "dashboard.example.test"
	insecureVariable = "HERMES_DASHBOARD_INSECURE"
	sessionsPath     = "/api/sessions"
	accessCookie     = "hermes_session_at"
	refreshCookie    = "hermes_session_rt"
	maxBody          = 8 * megabyte
)

// dashboard is a running dashboard, and a client that connects to nothing but
// its listener and the issuer.
type dashboard struct {
	protocol.ServeResult
	w *world
	// address is the listener, and host the value of the Host header.
	address, host string
	// marker is in the gated data, and nowhere else.
	marker  string
	issuer  string
	setDown func(bool)
	// proxy holds the headers that a proxy in front would add.
	proxy headers
}

// gate is one of the two ways to guard the dashboard.
type gate struct {
	name, host string
	oauth      bool
}

func tokenGate() gate { return gate{"token", loopbackHost, false} }
func oauthGate() gate { return gate{"oauth", publicHost, true} }
func gates() []gate   { return []gate{tokenGate(), oauthGate()} }

func (w *world) behind(g gate) *dashboard { return w.dashboard(g.host, g.oauth) }

func (w *world) dashboard(host string, withProvider bool, options ...option) *dashboard {
	d, err := w.tryDashboard(host, withProvider, options...)
	Expect(err).To(succeed("the dashboard starts"))
	return d
}

// insecureFlag is --insecure on the dashboard's command line.
type insecureFlag struct{}

func (insecureFlag) apply(*launch) {}

func (w *world) tryDashboard(host string, withProvider bool, options ...option) (*dashboard, error) {
	d := &dashboard{w: w, marker: "marker-" + randomWord()}
	params := protocol.ServeParams{Host: host, Marker: d.marker}
	for _, o := range options {
		if _, flagged := o.(insecureFlag); flagged {
			params.Insecure = true
		}
	}
	if withProvider {
		provider, setDown, err := w.harness.IdentityProvider()
		must(err)
		params.Provider, d.issuer, d.setDown = &provider, provider.Issuer, setDown
	}
	if err := refusalOnly(w.agent(options...).call(protocol.OpServe, params, &d.ServeResult)); err != nil {
		return nil, err
	}
	Expect(d.URL).To(be("a URL of the form http://127.0.0.1:PORT", MatchRegexp(`^http://127\.0\.0\.1:\d+/?$`)))
	d.address = strings.Trim(strings.TrimPrefix(d.URL, "http:"), "/")
	_, port, _ := net.SplitHostPort(d.address)
	d.host = net.JoinHostPort(host, port)
	return d, nil
}

type headers map[string]string

// reply is an HTTP response, read whole.
type reply struct {
	request string
	status  int
	header  http.Header
	body    string
}

func (r reply) String() string {
	text := fmt.Sprintf("%s: %d", r.request, r.status)
	if location := r.location(); location != "" {
		return text + " to " + location
	}
	return text + " " + r.body
}

func (r reply) location() string { return r.header.Get("Location") }

func (r reply) redirectsTo(path string) bool {
	target, err := url.Parse(r.location())
	return err == nil && r.status/100 == 3 && target.Path == path
}

func (r reply) redirectsToLogin() bool { return r.redirectsTo("/login") }

// turnedAway holds for a redirect to the login page, and for one straight to a lone provider.
func (r reply) turnedAway() bool {
	return r.status == http.StatusUnauthorized || r.redirectsToLogin() || r.redirectsTo("/auth/login")
}

// object returns the body as a JSON object.
func (r reply) object() map[string]any {
	var object map[string]any
	if json.Unmarshal([]byte(r.body), &object) != nil {
		violated("a JSON object", brief(r))
	}
	return object
}

func (d *dashboard) get(target string, extra ...headers) reply {
	return d.send(http.MethodGet, target, extra...)
}

func (d *dashboard) send(method, target string, extra ...headers) reply {
	r, err := d.trySend(method, target, extra...)
	Expect(err).To(succeed("an answer to " + method + " " + target))
	return r
}

func (d *dashboard) trySend(method, target string, extra ...headers) (reply, error) {
	all := headers{"Host": d.host}
	for _, h := range append([]headers{d.proxy}, extra...) {
		maps.Copy(all, h)
	}
	return d.w.roundTrip(d.address, method, target, all)
}

// roundTrip writes the request itself, because net/http would mend or refuse
// the odd ones.
func (w *world) roundTrip(address, method, target string, h headers) (reply, error) {
	conn, err := new(net.Dialer).DialContext(w.ctx, "tcp", address)
	if err != nil {
		return reply{}, err
	}
	defer conn.Close()
	must(conn.SetDeadline(time.Now().Add(w.scaled(replyWait))))

	request := fmt.Sprintf("%s %s HTTP/1.1\r\nConnection: close\r\n", method, target)
	if method != http.MethodGet {
		request += "Content-Length: 0\r\n"
	}
	for _, name := range slices.Sorted(maps.Keys(h)) {
		request += name + ": " + h[name] + "\r\n"
	}
	if _, err := io.WriteString(conn, request+"\r\n"); err != nil {
		return reply{}, err
	}
	response, err := http.ReadResponse(bufio.NewReader(conn), &http.Request{Method: method})
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBody))
	path, _, _ := strings.Cut(target, "?")
	return reply{method + " " + path, response.StatusCode, response.Header, string(body)}, err
}

func (d *dashboard) token() headers { return headers{d.TokenHeader: d.Token} }

// credential returns the headers of a caller whom the gate lets in.
func (d *dashboard) credential(g gate) headers {
	if g.oauth {
		return d.login("").cookies().header()
	}
	Expect(d.TokenHeader).To(be("a token_header in the answer to serve", Not(BeEmpty())))
	d.w.harness.Conceal(d.Token)
	return d.token()
}

// expectUnlocked expects the gated data in return for a credential.
func (d *dashboard) expectUnlocked(credential headers) {
	r := d.get(sessionsPath, credential)
	Expect(r).To(haveStatus(http.StatusOK))
	Expect(r.body).To(be("a list with the session "+d.marker, ContainSubstring(d.marker)))
}

// expectGate tells the gates apart by what lets a caller in.
func (d *dashboard) expectGate(g gate) {
	if g.oauth && d.TokenHeader != "" && d.Token != "" {
		Expect(d.get(sessionsPath, d.credential(tokenGate()))).To(be("the token gate's token to be refused", beGated()))
	}
	Expect(d.get(sessionsPath)).To(beGated())
	d.expectUnlocked(d.credential(g))
}

// expectPublic expects a path to need no credential. An answer that is neither
// a success nor a refusal must be the one that a caller with a credential gets.
func (d *dashboard) expectPublic(g gate, path string) {
	r := d.get(path)
	Expect(r).To(bePublic())
	if r.status/100 != 2 {
		credential := d.credential(g)
		d.expectUnlocked(credential)
		Expect(r).To(haveStatus(d.get(path, credential).status))
	}
}

func beReply(expected string, holds func(reply) bool) OmegaMatcher {
	return be(expected, Satisfy(holds))
}

func haveStatus(status int) OmegaMatcher {
	return beReply(fmt.Sprintf("the status %d", status), func(r reply) bool { return r.status == status })
}

func bePublic() OmegaMatcher {
	return beReply("neither 401, 403 nor a redirect to the login", func(r reply) bool {
		return !r.turnedAway() && r.status != http.StatusForbidden
	})
}

func beGated() OmegaMatcher { return beReply("401 or a redirect to the login", reply.turnedAway) }
