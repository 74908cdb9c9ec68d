# The open-world checks are named by the cases that sampleInventory gives them.
- name: <tool>-tool-lacks-shm
  bug: When the <tool> tool opens the sandbox, docker_shm_size has its default.
  historic: true
  each: [{tool: file}, {tool: code}]
  caught-by: [config.parity.docker_shm_size.*.<tool>]
  spares: [config.parity]
  edits:
    - in: adapter.open
      new: |
        if manager, cfg, err := a.loaded(); err == nil && p.Tool == "<tool>" {
          cfg.ShmSize = config.Default().ShmSize
          manager.Reconfigure(cfg)
        }

- name: shm-is-only-a-variable
  bug: docker_shm_size is read from its variable, and not from config.yaml.
  historic: true
  caught-by: [config.parity]
  edits:
    - {in: config.yamlFile.find, new: 'if k.name == "docker_shm_size" { return candidate{} }'}

- name: route-open-under-<gates>
  bug: /api/auth/me needs no credential under <words>.
  historic: true
  each:
    - {gates: token, words: the token gate, when: 's.token != ""'}
    - {gates: oauth, words: OAuth, when: 's.token == ""'}
    - {gates: both, words: either gate, when: 'true'}
  caught-by: [dashboard.route-parity.auth-me]
  spares: [dashboard.route-parity]
  edits:
    - in: dashboard.handle
      new: |
        if r.URL.Path == "/api/auth/me" && <when> {
          return
        }

- name: public-route-under-one-gate
  bug: /api/model/info is public under the token gate alone.
  historic: true
  caught-by: [dashboard.route-parity.model-info]
  spares: [dashboard.route-parity]
  edits:
    - {in: dashboard.handle, old: isPublic(path), new: 'isPublic(path) && (s.token != "" || path != "/api/model/info")'}
