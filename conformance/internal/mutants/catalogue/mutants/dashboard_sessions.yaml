- name: logout-lands-on-page
  bug: Logout leads to the page, and so into the next automatic login.
  caught-by: [dashboard.login.after-logout]
  edits:
    - {in: dashboard.logout, old: v.link(loginPath), new: v.link("/")}

- name: id-token-<case>-accepted
  bug: The ID token's <part> is not verified.
  each:
    - {case: wrong-issuer, part: issuer, switch: SkipIssuerCheck}
    - {case: wrong-audience, part: audience, switch: SkipClientIDCheck}
    - {case: expired, part: expiry, switch: SkipExpiryCheck}
  caught-by: [dashboard.oidc.<case>]
  edits:
    - {in: dashboard.identify, old: 'ClientID: p.config.ClientID', new: 'ClientID: p.config.ClientID, <switch>: true'}

- name: id-token-signature-unchecked
  bug: The ID token is decoded, and its signature is not verified.
  caught-by: [dashboard.oidc.wrong-key, dashboard.oidc.unsigned]
  edits:
    - {in: dashboard.identify, old: 'ClientID: p.config.ClientID', new: 'ClientID: p.config.ClientID, InsecureSkipSignatureCheck: true'}

- name: user-id-is-email
  bug: The user's id is the email address, which can change hands.
  caught-by: [dashboard.oidc.identity]
  edits:
    - {in: dashboard.identity, old: v.user.subject, new: v.user.email}

- name: logout-revokes-nothing
  bug: Logout does not tell the issuer.
  caught-by: [dashboard.oidc.revocation]
  edits:
    - {in: dashboard.provider.revoke, new: return nil}

- name: discovery-follows-no-redirect
  bug: A redirect of the discovery document counts as an outage.
  historic: true
  caught-by: [dashboard.oidc-discovery.redirect]
  edits:
    - {in: dashboard.discover, new: 'p.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }'}

- name: login-needs-https
  bug: A login does not begin without TLS.
  historic: true
  caught-by: [dashboard.plain-http.oidc]
  spares: [dashboard.login, dashboard.bootstrap.auth-login, dashboard.refresh]
  edits:
    - {in: dashboard.sendToProvider, new: 'if !v.https { g.fail(v, errors.ErrUnsupported); return }'}

- name: renewal-needs-access-cookie
  bug: A visitor whose access cookie has gone is anonymous.
  historic: true
  caught-by: [dashboard.refresh.missing-access, dashboard.password-login.renewal]
  edits:
    - {in: dashboard.oauthGate.admit, old: v.cookie(sessionCookie)+v.cookie(renewalCookie), new: v.cookie(sessionCookie)}

- name: dead-access-ends-session
  bug: A dead access cookie is refused with no try at a renewal.
  historic: true
  caught-by: [dashboard.refresh.dead-access]
  edits:
    - {in: dashboard.resume, old: s == nil, new: 's == nil || held == nil && v.cookie(sessionCookie) != ""'}

- name: dead-refresh-cookie-stays
  bug: A refused renewal clears only the access cookie.
  caught-by: [dashboard.refresh.dead-refresh]
  edits:
    - {in: dashboard.oauthGate.admit, old: 'v.clearCookies(sessionCookie, renewalCookie)', new: v.clearCookies(sessionCookie)}

- name: outage-ends-session
  bug: A renewal that fails for any reason ends the session.
  historic: true
  caught-by: [dashboard.refresh-outage]
  edits:
    - {in: dashboard.oauthGate.admit, old: 'errors.Is(err, errRejected)', new: err != nil}

- name: auto-login-among-several
  bug: A visitor is sent straight to the issuer, though there is a password login too.
  historic: true
  caught-by: [dashboard.stacked-providers.choice, dashboard.password-page.page]
  edits:
    - {in: dashboard.New, old: followed.AutoLogin && account == nil, new: followed.AutoLogin}

- name: first-provider-<case>
  bug: Where there is a password login, its no to <what> is final.
  historic: true
  each:
    - {case: verifies, what: a session, test: '!=', check: other-rejects}
    - {case: renews, what: a renewal, test: '==', check: renewal.other-rejects}
  caught-by: [dashboard.stacked-providers.<check>]
  edits:
    - in: dashboard.resume
      new: 'if g.account != nil && g.account.session(g.now(), v) == "" && v.cookie(sessionCookie) <test> "" { return user{}, errRejected }'

- name: lands-in-api
  bug: A login may end on a path of the API.
  historic: true
  caught-by: [dashboard.next-not-api.landing]
  edits:
    - {in: dashboard.arrival, new: g.landsOnPages = false}

- name: login-url-leads-to-api
  bug: The login_url of a 401 has the refused path as its next.
  historic: true
  caught-by: [dashboard.next-not-api.login-url]
  edits:
    - {in: dashboard.sendToLogin, old: '"login_url": login', new: '"login_url": login + "?next=" + v.r.URL.Path'}

- name: prefix-<case>
  bug: <bug>
  each:
    - {case: longest, bug: A prefix may have only 64 characters., test: len(prefix) > 64, is: false}
    - {case: too-long, bug: A prefix may have any length., test: len(prefix) > 64, is: true}
    - {case: dot-segments, bug: A prefix may have dot segments., test: 'strings.Contains(prefix, "..")', is: true}
    - {case: doubled-slash, bug: A prefix may name another host., test: 'strings.HasPrefix(prefix, "//")', is: true}
    - {case: markup, bug: A prefix may have an angle bracket., test: 'strings.Contains(prefix, ">")', is: true}
  caught-by: [dashboard.long-prefix.<case>]
  edits:
    - {in: dashboard.isPlainPrefix, new: 'if <test> { return <is> }'}
