- name: extra-capability
  bug: NET_RAW is added back too.
  caught-by: [container.hardening]
  edits:
    - in: sandbox/plan.go
      old: '"--cap-add", "FOWNER"'
      new: '"--cap-add", "FOWNER", "--cap-add", "NET_RAW"'

- name: no-init
  bug: The container has no init process.
  caught-by: [container.hardening]
  edits:
    - in: sandbox/plan.go
      old: '"--init",'
      new: ''

- name: restart-policy
  bug: The engine is told to restart the container.
  caught-by: [container.no-restart]
  edits:
    - in: sandbox/plan.go
      old: '"--init",'
      new: '"--init", "--restart", "unless-stopped",'

- name: decimal-megabytes
  bug: A megabyte is a million bytes.
  caught-by: [container.limits.memory, container.limits.disk]
  edits:
    - in: sandbox/plan.go
      old: strconv.Itoa(n) + "m"
      new: strconv.Itoa(n * 1e6)

- name: quota-is-required
  bug: An engine that refuses the disk limit gives no sandbox.
  caught-by: [container.limits.disk-on-any-engine]
  edits:
    - in: sandbox/acquire.go
      old: if quota && refusesQuota(err) {
      new: if false {

- name: tasks-share-folders
  bug: The host folders do not depend on the task.
  caught-by: [container.workspace.bound]
  edits:
    - in: sandbox/plan.go
      old: '"docker", p.folder(), name'
      new: '"docker", name'

- name: read-only-dropped
  bug: A volume loses its :ro.
  caught-by: [container.volumes.read-only]
  edits:
    - in: sandbox/plan.go
      old: m.source+":"+m.target+":"+m.options
      new: m.source+":"+m.target

- name: launch-folder-unasked
  bug: The launch folder is mounted without being asked for.
  caught-by: [container.mount-cwd.not-asked]
  edits:
    - in: sandbox/plan.go
      old: if !p.cfg.MountCwd { return nil }
      new: ''

- name: starts-in-host-path
  bug: With cwd mounted, commands start in the host's path and not in /workspace.
  caught-by: [container.mount-cwd.cwd]
  edits:
    - in: sandbox/plan.go
      old: p.dir = workspaceDir
      new: ''

- name: host-user-keeps-setuid
  bug: A container that runs as the host's user still gets SETUID and SETGID.
  caught-by: [container.host-user]
  edits:
    - in: sandbox/plan.go
      old: os.Getgid()))
      new: os.Getgid()), "--cap-add", "SETUID", "--cap-add", "SETGID")

- name: extra-args-first
  bug: The extra arguments come first, so the defaults override them.
  caught-by: [container.extra-args.override]
  edits:
    - in: sandbox/plan.go
      old: args = append(args, p.cfg.ExtraArgs...)
      new: args = slices.Insert(args, 1, p.cfg.ExtraArgs...)

- name: values-in-double-quotes
  bug: Variables are exported in double quotes, so the shell expands them.
  caught-by: [container.env, container.forward-env.environment]
  edits:
    - in: internal/shell/state.go
      old: Quote(variables[name])
      new: '`"`+variables[name]+`"`'

- name: dotenv-beats-environment
  bug: A forwarded name that both have gets its value from .env.
  historic: true
  caught-by: [container.forward-env.both.cli]
  edits:
    - in: config/dotenv.go
      old: if value := f.env[name]; value != "" {
      new: if value := f.env[name]; value != "" && f.last[name].value == "" {

- name: skill-names-dropped
  bug: The names that a skill registers are not forwarded.
  caught-by: [container.skill-env]
  edits:
    - in: sandbox/manager.go
      old: forwarded(cfg, forward)
      new: forwarded(cfg, nil)

- name: binary-must-be-path
  bug: HERMES_DOCKER_BINARY is ignored unless it is a path.
  historic: true
  caught-by: [container.binary.bare-name]
  edits:
    - in: sandbox/runner.go
      old: chosen != "" {
      new: filepath.IsAbs(chosen) {

- name: no-daemon-unreported
  bug: The open succeeds although no daemon answers.
  caught-by: [container.no-daemon]
  edits:
    - in: sandbox/acquire.go
      old: warning) }) if err != nil {
      new: warning) }); if err != nil && !errors.Is(err, ErrNoDaemon) {
