- name: attach-restarts
  bug: A container that is found running is restarted.
  caught-by: [reuse.running, reuse.keeps-files.tmpfs, reuse.keeps-processes]
  edits:
    - in: sandbox/engine.go
      old: 'case stateRunning: return nil'
      new: 'case stateRunning: verb = "restart"'
    - in: sandbox/acquire.go
      old: last != "" {
      new: false && last != "" {

- name: lookup-omits-stopped
  bug: The listing lacks --all.
  caught-by: [reuse.stopped.exited]
  edits:
    - in: sandbox/engine.go
      old: '"ps", "--all",'
      new: '"ps",'

- name: stopped-is-replaced
  bug: A stopped container is removed and made anew.
  caught-by: [reuse.restart-keeps-files]
  edits:
    - in: sandbox/acquire.go
      old: if best, ok := choose(found); ok {
      new: |
        if best, ok := choose(found); best.state == stateExited {
          _ = m.discard(ctx, best.id)
        } else if ok {

- name: first-listed-wins
  bug: Among duplicates the first listed is used, whatever its state.
  caught-by: [reuse.prefers-running.listed-last]
  edits:
    - in: sandbox/acquire.go
      old: choose(found); ok
      new: choose(found[:min(len(found), 1)]); ok

- name: all-duplicates-started
  bug: Every stopped duplicate is started.
  caught-by: [reuse.one-of-stopped]
  edits:
    - in: sandbox/acquire.go
      old: if best, ok := choose(found); ok {
      new: |
        if best, ok := choose(found); ok {
          for _, c := range found {
            _ = m.engine.wake(ctx, callLimit, c.id, c.state)
          }

- name: always-tethered
  bug: A persist-mode container too is made to stop when its owner dies.
  caught-by: [reuse.after-kill]
  docker: true
  edits:
    - in: sandbox/sandbox.go
      old: if s.plan.optOut {
      new: if true {

- name: failed-start-is-fatal
  bug: When the container that was found will not start, the open fails.
  caught-by: [reuse.start-fails]
  edits:
    - in: sandbox/acquire.go
      old: m.log.WarnContext(ctx, "making a container in place of one that does not run", "error", err)
      new: return "", false, err

- name: failed-lookup-is-fatal
  bug: When the lookup fails, the open fails.
  caught-by: [reuse.lookup-fails]
  edits:
    - in: sandbox/acquire.go
      old: m.log.DebugContext(ctx, "making a container without a lookup", "error", lookupErr)
      new: return "", false, lookupErr

- name: listing-waits-50s
  bug: A listing may take 50 s.
  caught-by: [reuse.bounded.listing]
  edits:
    - in: sandbox/engine.go
      old: e.call(ctx, findLimit, args...)
      new: e.call(ctx, 50*time.Second, args...)

- name: start-waits-50s
  bug: The start of a container that was found may take 50 s.
  caught-by: [reuse.bounded.start]
  edits:
    - in: sandbox/acquire.go
      old: wake(ctx, findLimit,
      new: wake(ctx, 50*time.Second,

- name: lookup-drops-task
  bug: The lookup does not filter on the task.
  caught-by: [reuse.by-task]
  edits:
    - in: sandbox/acquire.go
      old: ', taskFilter(id.task)'
      new: ''

- name: lookup-drops-profile
  bug: The lookup does not filter on the profile.
  caught-by: [reuse.by-profile]
  edits:
    - in: sandbox/acquire.go
      old: profileFilter(id.profile),
      new: ''

- name: lookup-drops-marker
  bug: The lookup does not filter on the marker.
  caught-by: [reuse.needs-marker.absent]
  edits:
    - in: sandbox/acquire.go
      old: markerFilter,
      new: ''

- name: marker-of-any-value
  bug: The filter asks for the marker, but not for its value.
  caught-by: [reuse.needs-marker.zero, reaper.marker.zero]
  edits:
    - in: sandbox/identity.go
      old: '"label=" + labelMarker + "=1"'
      new: '"label=" + labelMarker'

- name: own-labels-required
  bug: A container without the reference's extra labels is not adopted.
  caught-by: [reuse.adopts]
  edits:
    - in: sandbox/identity.go
      old: value == "" || value == want
      new: value == want

- name: drift-rebuilds
  bug: A container that differs from the settings is replaced.
  caught-by: [reuse.labels-only.image]
  edits:
    - in: sandbox/manager.go
      old: s, err := m.connect(ctx, p)
      new: |
        s, err := m.connect(ctx, p)
        if err == nil && len(s.warnings) > 0 && m.teardown(ctx, s.ContainerID()) == nil {
          s.disconnect()
          return m.attach(ctx, cfg, task, folder)
        }

- name: opt-out-looks-up
  bug: Opt-out mode looks for containers like persist mode.
  caught-by: [reuse.opt-out, cleanup.force-unopened.opt-out]
  edits:
    - in: sandbox/acquire.go
      old: if id.optOut { return nil, nil }
      new: ''

- name: subagents-apart
  bug: A subagent with an id gets a container of its own.
  caught-by: [reuse.subagents]
  edits:
    - in: sandbox/identity.go
      old: if t.Subagent {
      new: if t.Subagent && t.ID == "" {

- name: file-tool-forgets-task
  bug: The file tool always opens the task default.
  caught-by: [reuse.all-tools.terminal-first]
  edits:
    - in: adapter/session.go
      old: box, err := manager.Open(
      new: |-
        wanted.Subagent = p.Subagent || p.Tool == protocol.ToolFile
        box, err := manager.Open(

- name: opens-not-serialized
  bug: Opens of one task in one process do not wait for each other.
  caught-by: [reuse.one-per-process.opt-out]
  edits:
    - in: sandbox/manager.go
      old: release, err := m.claim(ctx, task)
      new: release := func() {}

- name: private-is-adopted
  bug: A persist-mode process adopts the container of an opt-out one.
  historic: true
  caught-by: [reuse.opt-out-private]
  edits:
    - in: sandbox/identity.go
      old: labels[labelOptOut] == "" &&
      new: ''

- name: sweep-takes-own-task
  bug: The sweep comes first, and reaps the container that the open was about to restart.
  historic: true
  caught-by: [reuse.after-reboot]
  edits:
    - in: sandbox/manager.go
      old: m.sweepOnce(cfg)
      new: m.sweepOnce(cfg); _ = m.Settle(ctx)
    - in: sandbox/reap.go
      old: return wanted(cfg, tasks, c)
      new: return false

- name: paused-is-started
  bug: A paused container gets a start, which fails, and then a duplicate.
  historic: true
  caught-by: [reuse.paused]
  edits:
    - in: sandbox/engine.go
      old: verb = "unpause"
      new: ''

- name: drift-ignores-mounts
  bug: A changed mount draws no warning.
  caught-by: [reuse.drift-warning.mount]
  edits:
    - in: sandbox/drift.go
      old: return append(found, p.mountDrift(c)...)
      new: return found

- name: drift-in-wrong-unit
  bug: The memory limit is compared in the wrong unit, so every attach warns.
  caught-by: [reuse.drift-warning.none]
  edits:
    - in: sandbox/drift.go
      old: c.HostConfig.Memory >> 20
      new: c.HostConfig.Memory / 1e6

- name: remembered-is-not-compared
  bug: An open that takes the container that it remembers gives no warnings.
  caught-by: [reuse.drift-warning.mount]
  edits:
    - in: sandbox/acquire.go
      old: if s.examine(ctx) == stateRunning {
      new: if s.examine(ctx) == stateRunning { s.warnings = nil

- name: remembered-per-home
  bug: All the tasks of a home share one remembered container.
  caught-by: [reuse.by-task]
  edits:
    - in: sandbox/store.go
      old: digest(p.home, p.profile, p.task)+".last"
      new: digest(p.home, p.profile)+".last"
