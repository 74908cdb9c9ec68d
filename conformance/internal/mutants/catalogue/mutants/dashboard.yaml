- name: two-allowlists
  bug: The OAuth gate has a list of public paths of its own, which lacks /api/status.
  historic: true
  caught-by: [dashboard.public-parity.status.oauth]
  edits:
    - in: dashboard/gate.go
      old: if isPublic(path) ||
      new: if isPublic(path) && (s.token != "" || strings.HasPrefix(path, assetsPath)) ||
    - in: dashboard/oauth.go
      old: 'logoutPath, providersPath:'
      new: |-
        logoutPath, providersPath,
          "/api/config/defaults", "/api/config/schema", "/api/model/info", "/api/dashboard/themes", "/api/dashboard/plugins":

- name: public-by-prefix
  bug: Whatever begins with /api/status is public.
  historic: true
  caught-by: [dashboard.exact-match]
  edits:
    - in: dashboard/gate.go
      old: return strings.HasPrefix(path, assetsPath)
      new: return strings.HasPrefix(path, assetsPath) || strings.HasPrefix(path, "/api/status")

- name: auth-required-by-provider
  bug: auth_required says whether there is a provider, and not which gate is on.
  caught-by: [dashboard.status]
  edits:
    - in: dashboard/sandboxes.go
      old: s.token == ""
      new: s.options.OIDC != nil

- name: token-by-prefix
  bug: Anything that begins with the token is taken for it.
  caught-by: [dashboard.gated.token]
  edits:
    - in: dashboard/gate.go
      old: sameSecret(v.r.Header.Get(TokenHeader), g.token)
      new: strings.HasPrefix(v.r.Header.Get(TokenHeader), g.token)

- name: any-cookie-admits
  bug: A session cookie that nobody issued lets its holder in.
  caught-by: [dashboard.gated.oauth]
  edits:
    - in: dashboard/oauth.go
      old: if s == nil { return user{}, errRejected }
      new: if s == nil { return user{}, nil }

- name: token-has-identity
  bug: Under the token gate /api/auth/me answers 200.
  caught-by: [dashboard.identity-probe]
  edits:
    - in: dashboard/login.go
      old: v.problem(http.StatusUnauthorized, "Unauthorized")
      new: v.json(http.StatusOK, object{})

- name: loopback-by-prefix
  bug: Every host that begins with 127. gets the token gate.
  caught-by: [dashboard.mode.other-loopback]
  edits:
    - in: dashboard/dashboard.go
      old: host == "127.0.0.1"
      new: strings.HasPrefix(host, "127.")

- name: insecure-inferred
  bug: A public host with no provider falls back to the token gate.
  caught-by: [dashboard.mode.no-provider]
  edits:
    - in: dashboard/dashboard.go
      old: case options.Insecure ||
      new: case options.Insecure || options.OIDC == nil ||

- name: insecure-if-set
  bug: Any value of HERMES_DASHBOARD_INSECURE turns the login off, even 0.
  caught-by: [dashboard.insecure.zero]
  edits:
    - in: dashboard/dashboard.go
      old: value := getenv(name)
      new: |
        value := getenv(name)
        if value != "" {
          return true, nil
        }

- name: dead-cookie-stays
  bug: A dead session cookie is not cleared.
  caught-by: [dashboard.envelope.dead-cookie]
  edits:
    - in: dashboard/oauth.go
      old: v.clearCookies(sessionCookie, renewalCookie)
      new: v.clearCookies(renewalCookie)

- name: pages-get-json
  bug: An anonymous request for a page gets the API's 401.
  caught-by: [dashboard.page-redirect]
  edits:
    - in: dashboard/oauth.go
      old: if v.isAPI() {
      new: if true {

- name: callback-gated
  bug: The login's callback needs a login.
  caught-by: [dashboard.bootstrap.auth-callback]
  edits:
    - in: dashboard/oauth.go
      old: case loginPath, startPath, callbackPath,
      new: case loginPath, startPath,

- name: assets-without-slash
  bug: Whatever begins with /assets is public.
  caught-by: [dashboard.bootstrap.assets]
  edits:
    - in: dashboard/gate.go
      old: strings.HasPrefix(path, assetsPath)
      new: strings.HasPrefix(path, "/assets")

- name: logout-keeps-refresh
  bug: Logout leaves the refresh cookie.
  caught-by: [dashboard.login.logout]
  edits:
    - in: dashboard/login.go
      old: v.clearCookies(sessionCookie, renewalCookie, loginCookie)
      new: v.clearCookies(sessionCookie, loginCookie)

- name: status-shows-home
  bug: The public status names the Hermes home.
  historic: true
  caught-by: [dashboard.no-host-details]
  edits:
    - in: dashboard/sandboxes.go
      import: os
      old: '"gateway_state": nil,'
      new: '"gateway_state": nil, "hermes_home": os.Getenv("HERMES_HOME"),'

- name: login-by-prefix
  bug: Whatever begins with /login is public.
  historic: true
  caught-by: [dashboard.segment-boundary.login]
  edits:
    - in: dashboard/gate.go
      old: s.gate.isEntrance(path) ||
      new: s.gate.isEntrance(path) || strings.HasPrefix(path, loginPath) ||

- name: router-cleans-path
  bug: The router resolves dot segments after the gate has judged the path.
  caught-by: [dashboard.odd-requests.dot-segments.oauth, dashboard.odd-requests.percent-encoding.token]
  edits:
    - in: dashboard/gate.go
      import: path/filepath
      old: s.routes.dispatch(v, path)
      new: s.routes.dispatch(v, filepath.Clean(path))

- name: host-by-prefix
  bug: A loopback dashboard accepts any Host that begins with localhost.
  caught-by: [dashboard.host-header]
  edits:
    - in: dashboard/gate.go
      old: isLoopback(strings.ToLower(name))
      new: isLoopback(name) || strings.HasPrefix(name, "localhost")

- name: state-unchecked
  bug: The callback accepts any state that is not empty.
  caught-by: [dashboard.login-safety.wrong-state]
  edits:
    - in: dashboard/login.go
      old: '!sameSecret(query.Get("state"), login.state)'
      new: query.Get("state") == ""

- name: next-leaves-site
  bug: A next that begins with two slashes is taken for a path.
  caught-by: [dashboard.login-safety.scheme-relative-next]
  edits:
    - in: dashboard/visit.go
      old: '|| target.Host != ""'
      new: ''

- name: cookies-ignore-prefix
  bug: Behind a proxy, cookies still have the path /.
  caught-by: [dashboard.proxy-prefix.cookie-path]
  edits:
    - in: dashboard/visit.go
      old: path := v.prefix
      new: path := "/"
