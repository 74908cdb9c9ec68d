- name: password-not-announced
  bug: The password provider is listed like one that redirects.
  caught-by: [dashboard.password-login.listed]
  edits:
    - {in: dashboard.listProviders, old: '"supports_password": true', new: '"supports_password": false'}

- name: no-password-form
  bug: The login page has no form.
  caught-by: [dashboard.password-login.form]
  edits:
    - {in: dashboard.loginPage, old: g.account != nil, new: 'false'}

- name: password-login-gated
  bug: /auth/password-login needs a login.
  caught-by: [dashboard.password-login.round-trip]
  edits:
    - {in: dashboard.oauthGate.isEntrance, new: 'if path == passwordPath { return false }'}

- name: password-by-prefix
  bug: Anything that begins with the password is taken for it.
  caught-by: [dashboard.password-safety.wrong-password]
  edits:
    - {in: dashboard.account.matches, new: 'if strings.HasPrefix(password, a.password) { password = a.password }'}

- name: refusal-names-unknown-user
  bug: A wrong user gets another message than a wrong password.
  caught-by: [dashboard.password-safety.wrong-user]
  edits:
    - in: dashboard.passwordLogin
      old: '"The user name or the password is wrong."'
      new: 'map[bool]string{true: "Wrong password.", false: "No such user."}[form.Username == g.account.name]'

- name: password-for-any-provider
  bug: The password login does not look at the provider's name.
  caught-by: [dashboard.password-safety.other-provider]
  edits:
    - {in: dashboard.passwordLogin, old: form.Provider != passwordProvider, new: 'false'}

- name: eleven-attempts
  bug: The limit on attempts is off by one.
  caught-by: [dashboard.password-safety.rate-limit]
  edits:
    - {in: dashboard.mayTry, old: '*count <= maxAttempts', new: '*count <= maxAttempts+1'}

- name: password-next-unchecked
  bug: The password login returns its next as it came.
  caught-by: [dashboard.password-safety.next]
  edits:
    - {in: dashboard.passwordLogin, old: 'g.arrival(v, form.Next)', new: form.Next}

- name: empty-password-allowed
  bug: A user name alone makes an account.
  caught-by: [dashboard.password-safety.no-password]
  edits:
    - {in: dashboard.newAccount, old: p.Password == "", new: 'false'}

- name: session-secret-<name>
  bug: <bug>
  each:
    - {name: ignored, bug: Sessions are signed with a random key whatever the secret., key: rand.Text(), checks: dashboard.password-restart.same-secret}
    - {name: fixed, bug: Sessions are signed with a key that is built in., key: '"key"', checks: dashboard.password-restart.other-secret dashboard.password-restart.no-secret}
  caught-by: [<checks>]
  edits:
    - {in: dashboard.newAccount, old: 'cmp.Or(p.Secret, rand.Text())', new: 'cmp.Or(<key>)'}

- name: password-provider-redirects
  bug: /auth/login treats the password provider as one that redirects, and fails.
  historic: true
  caught-by: [dashboard.password-page.auth-login]
  edits:
    - {in: dashboard.startLogin, new: 'if g.provider == nil { g.fail(v, errors.ErrUnsupported); return }'}
