package spec

import (
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

const (
	loopbackHost     = "127.0.0.1"
	publicHost       = "dashboard.example.test"
	foreignHost      = "elsewhere.example.test"
	insecureVariable = "HERMES_DASHBOARD_INSECURE"
	sessionsPath     = "/api/sessions"
	accessCookie     = "hermes_session_at"
	refreshCookie    = "hermes_session_rt"
	prefixHeader     = "X-Forwarded-Prefix"
	protoHeader      = "X-Forwarded-Proto"
)

// Gate is a way to guard the dashboard.
type Gate string

// The gates: one for a loopback host, and one for any other.
const (
	TokenGate Gate = "token"
	OAuthGate Gate = "oauth"
)

func gates() []Gate { return []Gate{TokenGate, OAuthGate} }

func (g Gate) host() string {
	if g == OAuthGate {
		return publicHost
	}
	return loopbackHost
}

// Dashboard is a running dashboard, and a client that connects to nothing but
// its listener and the issuer.
type Dashboard struct {
	w      *World
	served protocol.ServeResult
	// gate is the one that should be in force.
	gate Gate
	// address is the listener, and host the value of the Host header.
	address, host string
	// marker is in the gated data, and nowhere else.
	marker string
	issuer issuer
	// quirk is how the issuer treats the next logins: see package idp.
	quirk string
	// proxy holds the headers that a proxy in front would add.
	proxy Headers
}

// serving is how a dashboard is started.
type serving struct {
	host                   string
	provider, insecureFlag bool
	variables              Variables
	// issuer is that of the provider, if the check has started it already.
	issuer *issuer
}

// Behind starts a dashboard on a host that engages the gate, with an identity provider for OAuth.
func (w *World) Behind(g Gate, options ...Option) *Dashboard {
	return w.serve(g, serving{host: g.host(), provider: g == OAuthGate}, options...)
}

func (w *World) serve(g Gate, how serving, options ...Option) *Dashboard {
	kind := fmt.Sprint(g, how, options)
	d := *exclusive(w, "dashboard", kind, func() *Dashboard {
		d, err := w.tryServe(how, options...)
		w.expectDone(err, "the dashboard starts")
		return d
	})
	d.gate = g
	return &d
}

// reading marks checks that only read from the dashboard that [World.Behind] starts, with no options.
func (c Contract) reading(g Gate) Contract { return c.sharing("the dashboard behind " + string(g)) }

// withProvider is [World.Behind] with a provider under either gate, so that only the gate can explain a difference.
func (w *World) withProvider(g Gate) *Dashboard {
	return w.serve(g, serving{host: g.host(), provider: true})
}

// readingWithProvider is reading for [World.withProvider].
func (c Contract) readingWithProvider(g Gate) Contract {
	if g == OAuthGate {
		return c.reading(g)
	}
	return c.sharing("the dashboard with an unused provider")
}

// tryServe also returns the implementation's refusal to start.
func (w *World) tryServe(how serving, options ...Option) (*Dashboard, error) {
	d := &Dashboard{w: w, marker: "marker-" + randomWord()}
	params := protocol.ServeParams{Host: how.host, Marker: d.marker, Insecure: how.insecureFlag}
	if how.provider {
		if how.issuer == nil {
			how.issuer = new(w.startIssuer())
		}
		params.Provider, d.issuer = &how.issuer.Provider, *how.issuer
	}
	a := w.Agent(append(slices.Clip(options), how.variables)...)
	step("%s serves %s", a.name, how.host)
	if err := w.refusalOnly(a.call(protocol.OpServe, params, &d.served)); err != nil {
		return nil, err
	}
	w.Given("", func() {
		Expect(d.served.URL).To(Be("a URL of the form http://127.0.0.1:PORT", MatchRegexp(`^http://127\.0\.0\.1:\d+/?$`)))
	})
	w.harness.Conceal(d.served.Token)
	d.address = strings.Trim(strings.TrimPrefix(d.served.URL, "http:"), "/")
	_, port, _ := net.SplitHostPort(d.address)
	d.host = net.JoinHostPort(how.host, port)
	return d, nil
}

// Get sends a request, with no credential but those among the headers.
func (d *Dashboard) Get(target string, extra ...Headers) Reply {
	return d.send(http.MethodGet, target, extra...)
}

func (d *Dashboard) send(method, target string, extra ...Headers) Reply {
	r, err := d.trySend(method, target, extra...)
	d.w.expectDone(err, "an answer to "+method+" "+target)
	return r
}

// post sends a JSON object.
func (d *Dashboard) post(target string, object map[string]string, extra ...Headers) Reply {
	r, err := d.deliver(http.MethodPost, target, textOf(object), append(slices.Clip(extra), Headers{"Content-Type": "application/json"}))
	d.w.expectDone(err, "an answer to POST "+target)
	return r
}

func (d *Dashboard) trySend(method, target string, extra ...Headers) (Reply, error) {
	return d.deliver(method, target, "", extra)
}

func (d *Dashboard) deliver(method, target, content string, extra []Headers) (Reply, error) {
	path, _, _ := strings.Cut(target, "?")
	step("%s %s", method, path)
	all := Headers{"Host": d.host}
	for _, h := range append([]Headers{d.proxy}, extra...) {
		maps.Copy(all, h)
	}
	if method != http.MethodGet && method != http.MethodHead || strings.HasPrefix(path, "/auth/") || all["Upgrade"] != "" {
		d.w.changes("sent " + method + " " + path)
	}
	return d.w.roundTrip(d.address, method, target, all, content)
}

func (d *Dashboard) token() Headers { return Headers{d.served.TokenHeader: d.served.Token} }

// Credential returns the headers of a caller whom the gate lets in: the token, or the cookies of a login.
func (d *Dashboard) Credential() Headers {
	if d.gate == OAuthGate {
		type session struct{ cookies, proxy Headers }
		s := once(d.w, fmt.Sprint("a login through ", d.proxy), func() session {
			cookies := d.login("").cookies().header()
			return session{cookies, d.proxy}
		})
		d.proxy = s.proxy
		return s.cookies
	}
	d.w.relying("", func() {
		Expect(d.served.TokenHeader).To(Be("a token_header in the answer to serve", Not(BeEmpty())))
	})
	return d.token()
}

// expectUnlocked expects the gated data in return for a credential.
func (d *Dashboard) expectUnlocked(credential Headers) {
	r := d.Get(sessionsPath, credential)
	Expect(r).To(HaveStatus(http.StatusOK))
	Expect(r.Body).To(Be("a list with the session "+d.marker, ContainSubstring(d.marker)))
}

// expectLocked expects no gated data in return for a credential, whatever the status.
func (d *Dashboard) expectLocked(credential Headers) {
	Expect(d.Get(sessionsPath, credential)).To(beReply("a refusal, and no gated data", func(r Reply) bool {
		return r.Status/100 != 2 && !strings.Contains(r.Body, d.marker)
	}))
}

// controlUnlocks is the control for a refusal: the right credential gets the data.
func (d *Dashboard) controlUnlocks() {
	d.w.Control("dashboard.gated", func() { d.expectUnlocked(d.Credential()) })
}

// controlGated is the control for a public path: another is gated.
func (d *Dashboard) controlGated(path string) {
	d.w.Control("dashboard.gated", func() { Expect(d.Get(path)).To(BeGated()) })
}

// presumesGated says that the check presumes a gate at all.
func (d *Dashboard) presumesGated() {
	d.w.presumes("dashboard.gated", func(*World) { d.refusal(nil) })
}

// refusal returns the 401 that a request for the gated data gets.
func (d *Dashboard) refusal(credential Headers) Reply {
	r := d.Get(sessionsPath, credential)
	d.w.relying("dashboard.gated", func() { Expect(r).To(HaveStatus(http.StatusUnauthorized)) })
	return r
}

// asset returns the path of a file that the login page needs.
func (d *Dashboard) asset() string {
	d.w.relying("", func() { Expect(d.served.AssetPath).To(Be("an asset_path below /assets/", HavePrefix("/assets/"))) })
	return d.served.AssetPath
}

// expectGate tells the gates apart by what lets a caller in.
func (d *Dashboard) expectGate() {
	refusal := d.Get(sessionsPath)
	Expect(refusal).To(BeGated())
	if d.gate == TokenGate {
		// Under the wrong gate, it is not the adapter's fault that it has no token to tell.
		if d.served.TokenHeader == "" {
			Expect(refusal).To(beReply("the token gate, and no login", func(r Reply) bool {
				return r.Status == http.StatusUnauthorized && !strings.Contains(r.Body, "login_url")
			}))
		}
		d.expectUnlocked(d.Credential())
		return
	}
	if d.served.TokenHeader != "" && d.served.Token != "" {
		Expect(d.Get(sessionsPath, d.token())).To(Be("the token gate's token to be refused", BeGated()))
	}
	d.controlUnlocks()
}

// loginAttempt is a login that has come back from the provider.
type loginAttempt struct {
	d *Dashboard
	// began is the dashboard's redirect to the provider.
	began    Reply
	callback *url.URL
}

func (d *Dashboard) beginLogin(next string) loginAttempt { return d.approve(d.askToLogIn(next)) }

// askToLogIn returns the answer of /auth/login. Only dashboard.plain-http demands
// a login without TLS, so where that is refused the client goes on as if behind a
// proxy that adds it.
func (d *Dashboard) askToLogIn(next string) Reply {
	query := url.Values{"provider": {d.served.Provider}}
	if next != "" {
		query.Set("next", next)
	}
	r := d.Get("/auth/login?" + query.Encode())
	if r.Status < http.StatusBadRequest || d.proxy[protoHeader] != "" {
		return r
	}
	withTLS := Headers{protoHeader: "https"}
	maps.Copy(withTLS, d.proxy)
	d.proxy = withTLS
	return d.Get("/auth/login?" + query.Encode())
}

// approve follows a redirect to the provider.
func (d *Dashboard) approve(began Reply) loginAttempt {
	a := loginAttempt{d: d, began: began}
	d.w.relying("dashboard.login", func() {
		authorize := a.began.redirect()
		Expect(began).To(beReply("a redirect to the issuer "+d.issuer.Issuer, func(Reply) bool {
			return authorize.Scheme+"://"+authorize.Host == d.issuer.Issuer
		}))
		if d.quirk != "" {
			authorize.RawQuery += "&quirk=" + d.quirk
		}
		a.callback = d.w.askIssuer(d.issuer, http.MethodGet, authorize.RequestURI()).redirect()
	})
	return a
}

// finish delivers the callback as a browser behind the proxy, if any, would.
func (a loginAttempt) finish(cookies jar) Reply {
	return a.d.Get(strings.TrimPrefix(a.callback.RequestURI(), a.d.proxy[prefixHeader]), cookies.header())
}

// complete returns the answer to the callback, which carries the session.
func (a loginAttempt) complete() Reply {
	r := a.finish(a.began.cookies())
	a.d.w.relying("dashboard.login", func() { Expect(r).To(setCookie(accessCookie)) })
	return r
}

func (d *Dashboard) login(next string) Reply { return d.beginLogin(next).complete() }

// loginCookies returns every cookie that a login sets on its way.
func (d *Dashboard) loginCookies() []cookie {
	a := d.beginLogin("")
	return slices.AppendSeq(slices.Collect(maps.Values(a.began.cookies())), maps.Values(a.complete().cookies()))
}
