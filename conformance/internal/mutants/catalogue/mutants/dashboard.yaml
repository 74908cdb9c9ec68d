- name: two-allowlists
  bug: The OAuth gate has a list of public paths of its own, which lacks /api/status.
  historic: true
  caught-by: [dashboard.public-parity.status.oauth]
  spares: [dashboard.public-parity]
  edits:
    - {in: dashboard.handle, old: isPublic(path), new: 'isPublic(path) && (s.token != "" || path != "/api/status")'}

- name: allowlist-lacks-<case>
  bug: The list of public paths lacks <path>.
  each:
    - {case: status, path: /api/status}
    - {case: health, path: /api/health}
    - {case: config-defaults, path: /api/config/defaults}
    - {case: config-schema, path: /api/config/schema}
    - {case: model-info, path: /api/model/info}
    - {case: dashboard-themes, path: /api/dashboard/themes}
    - {case: dashboard-plugins, path: /api/dashboard/plugins}
  caught-by: [dashboard.public-parity.<case>.*]
  edits:
    - {in: dashboard.isPublic, new: 'if path == "<path>" { return false }'}

- name: anonymous-is-forbidden
  bug: A caller with no credential gets 403 on the public API.
  caught-by: [dashboard.public-parity]
  edits:
    - in: dashboard.handle
      new: |
        if isPublic(r.URL.Path) && r.Header.Get("Cookie")+r.Header.Get(TokenHeader) == "" {
          w.WriteHeader(http.StatusForbidden)
          return
        }

- name: <case>-by-prefix
  bug: Whatever begins with <path> is public.
  historic: true
  each:
    - {case: status, path: /api/status, checks: dashboard.exact-match}
    - {case: assets, path: /assets, checks: dashboard.assets-boundary}
    - {case: login, path: /login, checks: dashboard.segment-boundary.login}
    - {case: providers, path: /api/auth/providers, checks: dashboard.segment-boundary.auth-providers}
  caught-by: [<checks>]
  edits:
    - {in: dashboard.isPublic, new: 'if strings.HasPrefix(path, "<path>") { return true }'}

- name: auth-required-by-provider
  bug: auth_required says whether there is a provider, and not which gate is on.
  caught-by: [dashboard.status.token]
  edits:
    - {in: dashboard.status, old: s.token == "", new: s.options.OIDC != nil}

- name: status-names-no-provider
  bug: The status has an empty list of providers.
  caught-by: [dashboard.status.oauth]
  edits:
    - {in: dashboard.status, old: s.options.OIDC != nil, new: 'false'}

- name: health-is-status
  bug: /api/health gives all of the status.
  caught-by: [dashboard.health]
  edits:
    - {in: dashboard.health, new: s.status(v); return}

- name: status-shows-home
  bug: The public status names the Hermes home.
  historic: true
  caught-by: [dashboard.no-host-details]
  edits:
    - {in: dashboard.status, old: '"gateway_state":', new: '"hermes_home": os.Getenv("HERMES_HOME"), "gateway_state":'}

- name: token-by-prefix
  bug: Anything that begins with the token is taken for it.
  caught-by: [dashboard.gated.token]
  edits:
    - {in: dashboard.tokenGate.admit, new: 'if strings.HasPrefix(v.r.Header.Get(TokenHeader), g.token) { return true }'}

- name: any-cookie-admits
  bug: A session cookie that nobody issued lets its holder in.
  caught-by: [dashboard.gated.oauth, dashboard.gated.malformed-cookie]
  edits:
    - {in: dashboard.oauthGate.admit, new: 'if v.cookie(sessionCookie) != "" { return true }'}

- name: no-oauth-gate
  bug: Under OAuth everyone is let in.
  caught-by: [dashboard.gated.oauth, dashboard.gated.malformed-bearer]
  holds-up: [dashboard.bootstrap, dashboard.public-parity.status.oauth]
  edits:
    - {in: dashboard.oauthGate.admit, new: return true}

- name: token-has-identity
  bug: Under the token gate /api/auth/me answers 200.
  caught-by: [dashboard.identity-probe]
  edits:
    - {in: dashboard.identity, new: 'v.user = cmp.Or(v.user, &user{})'}

- name: loopback-<name>
  bug: <bug>
  each:
    - {name: by-prefix, bug: Every host that begins with 127. gets the token gate., test: 'strings.HasPrefix(host, "127.")', is: true, case: other-loopback}
    - {name: by-name, bug: Every host that begins with localhost gets the token gate., test: 'strings.HasPrefix(host, "localhost")', is: true, case: named-host}
    - {name: unspecified, bug: 0.0.0.0 gets the token gate., test: host == "0.0.0.0", is: true, case: all-interfaces}
    - {name: lacks-ipv4, bug: 127.0.0.1 gets the OAuth gate., test: host == "127.0.0.1", is: false, case: ipv4-loopback}
    - {name: lacks-ipv6, bug: '::1 gets the OAuth gate.', test: 'host == "::1"', is: false, case: ipv6-loopback}
    - {name: lacks-localhost, bug: localhost gets the OAuth gate., test: host == "localhost", is: false, case: localhost}
  caught-by: [dashboard.mode.<case>]
  edits:
    - {in: dashboard.New, new: 'isLoopback := func(host string) bool { if <test> { return <is> }; return isLoopback(host) }'}

- name: insecure-inferred
  bug: A public host with no provider falls back to the token gate.
  caught-by: [dashboard.mode.no-provider]
  edits:
    - {in: dashboard.New, old: isLoopback(options.Host), new: isLoopback(options.Host) || options.OIDC == nil}

# From the edition with no bypass on, insecure mode has no effect to be seen, so these follow the first.
- name: insecure-<name>
  bug: <bug>
  each:
    - {name: if-set, bug: 'Any value of HERMES_DASHBOARD_INSECURE turns the login off, even 0.', test: set, checks: dashboard.insecure.zero dashboard.insecure.empty}
    - {name: by-default, bug: The login is off unless HERMES_DASHBOARD_INSECURE is 0., test: 'value != "0"', checks: dashboard.insecure.unset}
  caught-by: [<checks>]
  edits:
    - {in: dashboard.New, new: options.Edition = ""}
    - {in: dashboard.InsecureFromEnv, new: '{ value, set := os.LookupEnv("HERMES_DASHBOARD_INSECURE"); _, _ = value, set; return <test>, nil }'}

- name: insecure-ignored
  bug: Insecure mode is refused in an edition that has it.
  caught-by: [dashboard.insecure.one, dashboard.insecure.flag]
  edits:
    - {in: dashboard.New, new: options.Insecure = false}

- name: bypass-stays
  bug: Insecure mode still turns the login off.
  historic: true
  caught-by: [dashboard.no-bypass]
  edits:
    - {in: dashboard.New, old: followed.NoBypass, new: 'false'}

- name: one-refusal-for-all
  bug: Every 401 has the error unauthorized.
  caught-by: [dashboard.envelope]
  edits:
    - {in: dashboard.sendToLogin, new: code = "unauthorized"}

- name: <name>
  bug: <bug>
  each:
    - {name: dead-cookie-stays, bug: A dead session cookie is not cleared., cookie: sessionCookie, checks: dashboard.clears-dead-cookie}
    - {name: logout-keeps-refresh, bug: Logout leaves the refresh cookie., cookie: renewalCookie, checks: dashboard.login.logout}
    - {name: attempt-stays, bug: The cookie of an automatic login is never cleared., cookie: attemptCookie, checks: dashboard.auto-login.again}
  caught-by: [<checks>]
  edits:
    - {in: dashboard.clearCookies, new: 'names = slices.DeleteFunc(names, func(name string) bool { return name == <cookie> })'}

- name: pages-get-json
  bug: An anonymous request for a page gets the API's 401.
  caught-by: [dashboard.page-redirect, dashboard.auto-login.first]
  edits:
    - {in: dashboard.isAPI, new: return true}

- name: api-is-redirected
  bug: An anonymous API call is sent to the provider too.
  caught-by: [dashboard.auto-login.api]
  edits:
    - {in: dashboard.greet, old: '!v.isAPI()', new: 'true'}

- name: <case>-gated
  bug: <path> needs a login.
  each:
    - {case: login, path: /login}
    - {case: auth-login, path: /auth/login}
    - {case: auth-callback, path: /auth/callback}
    - {case: providers, path: /api/auth/providers}
  caught-by: [dashboard.bootstrap.<case>]
  edits:
    - {in: dashboard.oauthGate.isEntrance, new: 'if path == "<path>" { return false }'}

- name: assets-gated
  bug: The login page's own assets need a login.
  caught-by: [dashboard.bootstrap.assets]
  edits:
    - {in: dashboard.isPublic, new: 'if strings.HasPrefix(path, assetsPath) { return false }'}

- name: no-refresh-cookie
  bug: A login sets no refresh cookie.
  caught-by: [dashboard.login.round-trip]
  edits:
    - {in: dashboard.setCookie, new: 'if name == renewalCookie { return }'}

- name: callback-always-fails
  bug: Every callback is answered as if the provider were down.
  caught-by: [dashboard.login.round-trip]
  holds-up: [dashboard.login-safety]
  edits:
    - {in: dashboard.finishLogin, new: 'g.fail(v, errors.ErrUnsupported); return'}

- name: any-provider
  bug: A login with an unknown provider goes to the only one.
  caught-by: [dashboard.login.unknown-provider]
  edits:
    - {in: dashboard.startLogin, old: 'query.Get("provider") != ProviderName', new: 'false'}

- name: router-cleans-path
  bug: The router resolves dot segments after the gate has judged the path.
  caught-by: [dashboard.odd-requests.dot-segments.*, dashboard.odd-requests.percent-encoding.*]
  edits:
    - &router-cleans {in: dashboard.dispatch, new: path = filepath.Clean(path)}

- name: gate-misses-doubled-slash
  bug: The gate lets by what begins with two slashes, which the router reads as one.
  caught-by: [dashboard.odd-requests.doubled-slashes.*]
  edits:
    - *router-cleans
    - {in: dashboard.isPublic, new: 'if strings.HasPrefix(path, "//") { return true }'}

- name: preflight-reaches-route
  bug: The gate lets OPTIONS by, and the router obeys X-HTTP-Method-Override.
  caught-by: [dashboard.odd-requests.methods.*]
  edits:
    - {in: dashboard.handle, old: isPublic(path), new: r.Method == http.MethodOptions || isPublic(path)}
    - {in: dashboard.dispatch, new: 'v.r.Method = cmp.Or(v.r.Header.Get("X-HTTP-Method-Override"), v.r.Method)'}

- name: gate-rebuilds-url
  bug: The server takes any Host, and the gate reads the path from a URL that it builds with it.
  historic: true
  caught-by: [dashboard.odd-requests.host.*]
  edits:
    - in: dashboard.Serve
      new: |
        for {
          conn, err := listener.Accept()
          if err != nil {
            return err
          }
          if r, err := http.ReadRequest(bufio.NewReader(conn)); err == nil {
            w := httptest.NewRecorder()
            s.handle(w, r)
            _ = w.Result().Write(conn)
          }
          conn.Close()
        }
    - {in: dashboard.acceptsHost, new: return true}
    - in: dashboard.handle
      old: isPublic(path)
      new: func() bool { built, err := url.Parse("http://" + r.Host + path); return err == nil && isPublic(built.Path) }()

- name: host-by-prefix
  bug: A loopback dashboard accepts any Host that begins with localhost.
  caught-by: [dashboard.host-header]
  edits:
    - {in: dashboard.acceptsHost, new: 'if strings.HasPrefix(header, "localhost") { return true }'}

- name: state-unchecked
  bug: The callback accepts any state that is not empty.
  caught-by: [dashboard.login-safety.wrong-state]
  edits:
    - {in: dashboard, old: '!sameSecret(query.Get("state"), login.state)', new: query.Get("state") == ""}

- name: login-not-tied-to-browser
  bug: The server remembers the login that is under way, so its callback needs no cookie.
  caught-by: [dashboard.login-safety.no-pkce-cookie]
  edits:
    - {in: dashboard.setCookie, new: '_ = os.Setenv(name, value)'}
    - {in: dashboard.cookie, new: 'if name == loginCookie { return os.Getenv(name) }'}

- name: <case>-leaves-site
  bug: A next that begins with <start> is followed.
  each: [{case: absolute-next, start: 'https://'}, {case: scheme-relative-next, start: //}]
  caught-by: [dashboard.login-safety.<case>]
  edits:
    - {in: dashboard.landing, new: 'if strings.HasPrefix(next, "<start>") { return next }'}

- name: next-ignored
  bug: Every login ends on /.
  caught-by: [dashboard.auto-login.first]
  holds-up: [dashboard.login-safety.*-next]
  edits:
    - {in: dashboard.landing, new: return "/"}

- name: cookies-lack-<attribute>
  bug: Cookies are never <attribute>.
  each:
    - {attribute: HttpOnly, value: 'true', checks: dashboard.login-safety.cookies*}
    - {attribute: Secure, value: v.https, checks: dashboard.login-safety.cookies-over-https}
  caught-by: [<checks>]
  edits:
    - {in: dashboard.setCookie, old: '<attribute>: <value>,', new: ''}

- name: outage-is-refusal
  bug: An outage of the provider is answered like a refused login.
  caught-by: [dashboard.login-safety.outage]
  edits:
    - {in: dashboard.fail, new: err = errRejected}

- name: prefix-lost-in-<function>
  bug: Behind a proxy, <words> the prefix.
  each:
    - {function: sendToLogin, words: the login_url of a 401 lacks, case: login-url}
    - {function: startLink, words: the links that start a login lack, case: login-link dashboard.proxy-prefix.page-redirect}
    - {function: absoluteLink, words: the callback's address lacks, case: callback}
    - {function: finishLogin, words: the page after a login lacks, case: landing}
    - {function: setCookie, words: the paths of cookies lack, case: cookie-path}
  caught-by: [dashboard.proxy-prefix.<case>]
  edits:
    - {in: dashboard.<function>, new: 'v = new(*v); v.prefix = ""'}

- name: verified-by-id-token-alone
  bug: An address counts as verified only if the ID token says so.
  caught-by: [dashboard.provider-quirks.verified-in-userinfo]
  edits:
    - {in: dashboard.identify, old: '!who.saysIfVerified', new: 'false'}

- name: offline-access-required
  bug: A login ends where the provider refuses offline_access.
  caught-by: [dashboard.provider-quirks.no-offline-access]
  edits:
    - {in: dashboard.mayBeAboutScope, new: return false}

- name: <code>-is-an-outage
  bug: A renewal that is refused with <code> counts as an outage.
  each: [{code: invalid_grant}, {code: invalid_request}]
  caught-by: [dashboard.refused-renewal.<code>]
  edits:
    - {in: dashboard.tokenError, new: 'faults = append(faults, "<code>")'}
