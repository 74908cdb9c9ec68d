- name: default-timeout-60
  bug: The default timeout is 60 s.
  historic: true
  caught-by: [config.defaults.timeout.cli]
  edits:
    - in: config/keys.go
      old: 'initial: "180"'
      new: 'initial: "60"'

- name: default-memory-5000
  bug: The default memory limit is 5000 MB.
  caught-by: [config.defaults.container_memory.gateway]
  edits:
    - in: config/keys.go
      old: 'initial: "5120"'
      new: 'initial: "5000"'

- name: variable-misnamed
  bug: The variable of lifetime_seconds is read as TERMINAL_LIFETIME.
  caught-by: [config.env.lifetime_seconds.cli]
  edits:
    - in: config/keys.go
      old: '{name: "lifetime_seconds",'
      new: '{name: "lifetime_seconds", irregular: "TERMINAL_LIFETIME",'

- name: gateway-bridge-lacks-key
  bug: The gateway does not carry docker_env over from config.yaml.
  historic: true
  caught-by: [config.bridge.docker_env.gateway]
  edits:
    - in: adapter/adapter.go
      old: a.cfg = cfg
      new: |
        if s, _ := cfg.Get("docker_env"); a.gateway && s.Source.File != "" {
          cfg.Env = nil
        }
        a.cfg = cfg

- name: cli-bridge-lacks-key
  bug: The CLI does not carry docker_persist_across_processes over from config.yaml.
  caught-by: [config.bridge.docker_persist_across_processes.cli]
  edits:
    - in: adapter/adapter.go
      old: a.cfg = cfg
      new: |
        if s, _ := cfg.Get("docker_persist_across_processes"); !a.gateway && s.Source.File != "" {
          cfg.PersistAcrossProcesses = true
        }
        a.cfg = cfg

- name: file-tool-lacks-key
  bug: When the file tool opens the sandbox, docker_orphan_reaper has its default.
  historic: true
  caught-by: [config.bridge.docker_orphan_reaper.cli.file]
  edits:
    - in: adapter/session.go
      old: box, err := manager.Open(
      new: |-
        if p.Tool == protocol.ToolFile {
          cfg.OrphanReaper = true
          manager.Reconfigure(cfg)
        }
        box, err := manager.Open(

- name: set-drops-other-keys
  bug: config set writes a config.yaml with nothing but its own key.
  caught-by: [config.set.container_memory]
  edits:
    - in: config/set.go
      old: return yml.edited(k.name, asJSON(value))
      new: 'return section + ":\n  " + k.name + ": " + asJSON(value) + "\n", nil'

- name: mirror-lacks-key
  bug: config set does not mirror docker_orphan_reaper to .env.
  caught-by: [config.set-mirror.docker_orphan_reaper]
  edits:
    - in: config/keys.go
      old: '{name: "docker_orphan_reaper",'
      new: '{name: "docker_orphan_reaper", unmirrored: true,'

- name: booleans-case-sensitive
  bug: Booleans are understood in lower case only.
  caught-by: [config.booleans.true-in-capitals, config.booleans.no-in-capitals]
  edits:
    - in: config/fields.go
      old: switch strings.ToLower(s) {
      new: switch s {

- name: opt-out-disables-reaper
  bug: Opt-out mode also turns the reaper off.
  caught-by: [config.independent.bound.opt-out.reaper]
  edits:
    - in: sandbox/reap.go
      old: '!cfg.OrphanReaper'
      new: '!cfg.OrphanReaper || !cfg.PersistAcrossProcesses'

- name: typo-means-false
  bug: A mistyped boolean is silently false.
  historic: true
  caught-by: [config.bad-value.docker_persist_across_processes]
  edits:
    - in: config/fields.go
      old: fmt.Errorf("%s is not a boolean; write true or false", quote(s))
      new: nil

- name: section-hides-variables
  bug: Once config.yaml has a terminal section, the limits that it lacks get their defaults, whatever the variables say.
  caught-by: [config.partial-section.cli]
  edits:
    - in: config/config.go
      old: first, second := fromEnvironment(env, k),
      new: |-
        if yml.terminal.key != nil && strings.HasPrefix(k.name, "container_") {
          delete(env, k.variable())
        }
        first, second := fromEnvironment(env, k),

- name: dotenv-beats-yaml
  bug: A value in .env beats the one in config.yaml.
  caught-by: [config.yaml-wins.cli]
  edits:
    - in: config/config.go
      old: first, second, dot.find(k)
      new: dot.find(k), first, second

- name: turn-reloads-dotenv
  bug: The gateway's per-turn reload copies .env over the settings.
  historic: true
  caught-by: [config.yaml-wins.gateway-turn]
  edits:
    - in: adapter/adapter.go
      import: github.com/joho/godotenv
      old: func (a *agent) turn(context.Context) error {
      new: |
        func (a *agent) turn(context.Context) error {
          a.edition = "" // In which the environment beats config.yaml.
          _ = godotenv.Overload(a.cfg.Home + "/.env")

- name: set-overwrites-unreadable
  bug: config set takes a config.yaml that does not parse for an empty one.
  historic: true
  caught-by: [config.set-keeps-file]
  edits:
    - in: config/set.go
      old: yml, err := readYAML(filepath.Join(home, yamlName)) if err != nil { return err }
      new: |
        yml, err := readYAML(filepath.Join(home, yamlName))
        if err != nil {
          yml = &yamlFile{textFile: textFile{path: filepath.Join(home, yamlName)}}
        }
