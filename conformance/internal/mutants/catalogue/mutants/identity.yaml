- name: same-label-same-task
  bug: Task ids that give one label share a container.
  historic: true
  caught-by: [identity.collision]
  edits:
    - {in: sandbox.adopts, new: 'delete(labels, labelTaskDigest)'}

- name: same-label-same-folder
  bug: Task ids that give one label share their host folders.
  caught-by: [identity.collision]
  edits:
    - {in: sandbox.folder, new: return sanitize(i.task)}

- name: lookup-ignores-home
  bug: A container of another home with the same profile name is adopted.
  historic: true
  caught-by: [identity.homes.reuse]
  edits:
    - {in: sandbox.adopts, new: 'delete(labels, labelHomeDigest)'}

- name: sweep-ignores-home
  bug: An orphan of another home with the same profile name is reaped.
  caught-by: [identity.homes.reap]
  edits:
    - {in: sandbox.survey, old: '!sameHome(c.labels, cfg.Home)', new: 'false'}

- name: home-link-unresolved
  bug: A home that is reached through a link counts as another.
  caught-by: [identity.homes.link]
  edits:
    - {in: config.locate, old: resolveLinks(home), new: home}

- name: folder-from-raw-id
  bug: The raw task id is joined to the sandbox root.
  historic: true
  caught-by: [identity.paths.parent]
  edits:
    - {in: sandbox.folder, new: return i.task}

- name: unsafe-id-gets-random-folder
  bug: An id that is no safe folder name gets a new random one each time.
  caught-by: [identity.paths.colon, identity.paths.absolute, identity.paths.long]
  edits:
    - {in: sandbox.folder, old: digest(i.task), new: rand.Text()}

- name: every-folder-has-digest
  bug: Even a safe id has a digest in its folder's name, so the files of an earlier version are not found.
  caught-by: [identity.paths.safe]
  edits:
    - {in: sandbox.folder, new: 'return sanitize(i.task) + "+" + digest(i.task)'}
