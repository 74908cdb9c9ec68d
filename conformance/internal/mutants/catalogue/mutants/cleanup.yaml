- name: close-stops
  bug: Closing a session stops the container, even in persist mode.
  historic: true
  caught-by: [cleanup.persist-noop.close.bound, cleanup.sibling]
  edits:
    - in: sandbox/close.go
      old: s != nil && due(s) {
      new: |
        s != nil && due(s) {
          _, _ = m.engine.call(ctx, stopLimit, "stop", "-t", stopGrace, s.ContainerID())

- name: close-forces
  bug: A close is forced by default.
  historic: true
  caught-by: [cleanup.persist-noop.close.bound, cleanup.safe.nothing-open]
  edits:
    - in: sandbox/close.go
      old: return m.closeIf(ctx, owner, func(*Sandbox) bool { return true })
      new: _, err := m.Remove(ctx, task); return err

- name: removal-needs-tmpfs
  bug: An opt-out container is removed only if container_persistent is off.
  historic: true
  caught-by: [cleanup.opt-out.exit.bound]
  edits:
    - in: sandbox/close.go
      old: if s.plan.optOut {
      new: if s.plan.optOut && !s.plan.cfg.ContainerPersistent {

- name: tmpfs-means-removal
  bug: A persist-mode container is removed if container_persistent is off.
  caught-by: [cleanup.persist-noop.close.tmpfs, cleanup.exit-noop.tmpfs, config.independent.tmpfs.persist.reaper]
  edits:
    - in: sandbox/close.go
      old: if s.plan.optOut {
      new: if s.plan.optOut || !s.plan.cfg.ContainerPersistent {

- name: exit-removes
  bug: The exit path tears every container down.
  caught-by: [cleanup.exit-noop.bound]
  edits:
    - in: sandbox/close.go
      old: s != nil { m.close(ctx, s)
      new: s != nil { m.close(ctx, s); _ = m.teardown(ctx, s.ContainerID())

- name: signal-removes
  bug: The signal handler removes the profile's containers.
  caught-by: [cleanup.signal-noop.sigterm]
  edits:
    - in: adapter/adapter.go
      old: 'case <-ctx.Done():'
      new: |
        case <-ctx.Done():
          all, _ := a.manager.List(context.Background(), sandbox.ListOptions{})
          for _, c := range all {
            _, _ = a.manager.Remove(context.Background(), sandbox.Task{ID: c.Task})
          }

- name: close-keeps-handle
  bug: In persist mode a close does nothing at all, so the next open gets the old handle.
  caught-by: [cleanup.drops-handle.found, cleanup.drops-handle.gone]
  edits:
    - in: sandbox/close.go
      old: s != nil && due(s) {
      new: s != nil && due(s) && s.plan.optOut {

- name: close-needs-open
  bug: Closing what is not open is an error.
  caught-by: [cleanup.safe.twice, cleanup.safe.failed-open]
  edits:
    - in: sandbox/close.go
      old: 'if s := m.held(task); s != nil && due(s) {'
      new: 'if s, err := m.Get(task); err != nil { return err } else if due(s) {'

- name: idle-sweep-forces
  bug: The idle sweep makes a forced close.
  caught-by: [cleanup.idle.persist]
  edits:
    - in: sandbox/close.go
      old: return m.closeIf(ctx, s.plan.owner, idle)
      new: |
        if !idle(s) {
          return nil
        }
        _, err := m.Remove(ctx, s.plan.owner)
        return err

- name: lifetime-in-milliseconds
  bug: The idle sweep reads lifetime_seconds as milliseconds.
  caught-by: [cleanup.idle.not-yet]
  edits:
    - in: sandbox/close.go
      old: '>= m.config().Lifetime'
      new: '>= m.config().Lifetime/1000'

- name: force-only-stops
  bug: A forced close stops the container and leaves it.
  caught-by: [cleanup.force-remove]
  edits:
    - in: sandbox/close.go
      old: err := m.teardown(ctx, container)
      new: _, err := m.engine.call(ctx, stopLimit, "stop", "-t", stopGrace, container)

- name: force-needs-open
  bug: A forced close removes only what this process has open.
  historic: true
  caught-by: [cleanup.force-unopened.persist]
  edits:
    - in: sandbox/close.go
      old: range found {
      new: range found[:0] {

- name: grace-9s
  bug: The stop gives 9 s of grace.
  caught-by: [cleanup.graceful.forced]
  edits:
    - in: sandbox/close.go
      old: stopGrace = "10"
      new: stopGrace = "9"

- name: removal-without-stop
  bug: An opt-out container is removed by force, with no stop first.
  caught-by: [cleanup.graceful.opt-out]
  edits:
    - in: sandbox/close.go
      old: m.teardown(ctx, s.ContainerID())
      new: m.discard(ctx, s.ContainerID())

- name: teardown-without-force
  bug: Teardown removes without force, which fails after a failed stop.
  caught-by: [cleanup.stop-fails.opt-out]
  edits:
    - in: sandbox/close.go
      old: '"rm", "--force", id'
      new: '"rm", id'

- name: failed-removal-crashes
  bug: A failed removal ends the agent.
  caught-by: [cleanup.remove-fails.opt-out]
  edits:
    - in: sandbox/close.go
      old: m.log.WarnContext(ctx, "a container was left behind", "error", err)
      new: panic(err)

- name: teardown-deletes-folders
  bug: The task's host folders go with an opt-out container.
  caught-by: [cleanup.keeps-workspace.opt-out]
  edits:
    - in: sandbox/close.go
      import: os
      old: if s.plan.optOut {
      new: |
        if s.plan.optOut {
          for _, folder := range s.plan.folders {
            defer os.RemoveAll(folder)
          }

- name: teardown-detached
  bug: Teardown is left to a child process that nobody waits for.
  historic: true
  caught-by: [cleanup.exit-waits]
  edits:
    - in: sandbox/close.go
      import: os/exec
      old: m.teardown(ctx, s.ContainerID())
      new: exec.Command("/bin/sh", "-c", `docker stop -t 10 "$0"; docker rm -f "$0"`, s.ContainerID()).Start()

- name: exit-waits-5s
  bug: The exit path gives teardown 5 s, which is less than the grace.
  caught-by: [cleanup.exit-waits]
  edits:
    - in: adapter/adapter.go
      import: time
      old: func (a *agent) shutdown() {
      new: |
        func (a *agent) shutdown() {
          time.AfterFunc(5*time.Second, func() { os.Exit(0) })

- name: stop-waits-25s
  bug: A stop that hangs holds the exit up for 25 s.
  caught-by: [cleanup.exit-bounded]
  edits:
    - in: sandbox/close.go
      old: stopLimit = 12500 * time.Millisecond
      new: stopLimit = 25 * time.Second
