- name: same-label-same-task
  bug: Task ids that give one label share a container.
  historic: true
  caught-by: [identity.collision.punctuation]
  edits:
    - in: sandbox/identity.go
      old: '&& absentOr(labels[labelTaskDigest], digest(i.task))'
      new: ''

- name: same-label-same-folder
  bug: Task ids that give one label share their host folders.
  caught-by: [identity.collision.punctuation]
  edits:
    - in: sandbox/identity.go
      old: sanitize(i.task) + "+" + digest(i.task)
      new: sanitize(i.task)

- name: lookup-ignores-home
  bug: A container of another home with the same profile name is adopted.
  historic: true
  caught-by: [identity.homes.reuse]
  edits:
    - in: sandbox/identity.go
      old: '&& sameHome(labels, i.home)'
      new: ''

- name: sweep-ignores-home
  bug: An orphan of another home with the same profile name is reaped.
  caught-by: [identity.homes.reap]
  edits:
    - in: sandbox/list.go
      old: '!sameHome(c.labels, cfg.Home)'
      new: 'false'

- name: home-link-unresolved
  bug: A home that is reached through a link counts as another.
  caught-by: [identity.homes.link]
  edits:
    - in: config/home.go
      old: return resolveLinks(home), profile, nil
      new: return home, profile, nil

- name: folder-from-raw-id
  bug: The raw task id is joined to the sandbox root.
  historic: true
  caught-by: [identity.paths.parent]
  edits:
    - in: sandbox/plan.go
      old: p.folder()
      new: p.task
