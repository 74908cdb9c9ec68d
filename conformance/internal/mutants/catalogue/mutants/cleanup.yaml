- name: close-stops
  bug: Closing a session stops the container, even in persist mode.
  historic: true
  caught-by: [cleanup.persist-noop.close.*, cleanup.sibling]
  edits:
    - {in: sandbox.closeIf, old: 'due(s) {', new: 'due(s) { _, _ = m.engine.call(ctx, stopLimit, "stop", s.ContainerID());'}

- name: <way>-forces
  bug: <words> is a forced close.
  historic: true
  each:
    - {way: close, words: Every close of a session, also: cleanup.safe.nothing-open}
    - {way: agent, words: The end of an agent, also: ''}
    - {way: turn, words: The end of a turn, also: session.lifetime.turn}
  caught-by: [cleanup.persist-noop.<way>.*, <also>]
  edits:
    - {in: adapter.close, new: 'if p.Way == "<way>" { p.Way, p.Force = "", true }'}

- name: removal-needs-<storage>
  bug: An opt-out container is removed only if its workspace is <storage>.
  historic: true
  each: [{storage: tmpfs, other: bound, bound: false}, {storage: bound, other: tmpfs, bound: true}]
  caught-by: [cleanup.opt-out.*.<other>]
  spares: [cleanup.opt-out]
  edits:
    - {in: sandbox.close, old: s.plan.optOut, new: s.plan.optOut && s.plan.cfg.ContainerPersistent == <bound>}

- name: exit-stops
  bug: The exit path stops every container.
  caught-by: [cleanup.exit-noop]
  spares: [label.marker, label.identity, label.sanitize, label.truncate, label.empty,
           reuse.running, reuse.prefers-running, reuse.one-of-stopped, reuse.stopped, reuse.by-*, reuse.needs-marker, reuse.adopts, reuse.labels-only,
           reuse.opt-out, reuse.paused, reuse.drift-warning, reuse.network-*, reaper.podman, identity, cleanup.persist-noop, cleanup.safe, cleanup.idle, cleanup.opt-out]
  edits:
    - {in: sandbox.Shutdown, new: 'for _, s := range m.sandboxes() { _, _ = m.engine.call(context.Background(), stopLimit, "stop", s.ContainerID()) }'}

- name: exit-removes
  bug: The exit path tears every container down.
  caught-by: [cleanup.exit-noop.bound]
  edits:
    - {in: sandbox.Shutdown, new: 'for _, s := range m.sandboxes() { _ = m.teardown(context.Background(), s.ContainerID()) }'}

- name: signal-removes
  bug: The signal handler removes the profile's containers.
  caught-by: [cleanup.signal-noop.sigint, cleanup.signal-noop.sigterm, cleanup.signal-noop.sighup]
  edits:
    - in: adapter.RunEdition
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
    - {in: sandbox.close, new: 'if !s.plan.optOut && m.life.Err() == nil { return }'}

- name: force-keeps-handle
  bug: After a forced close the next open gets the old handle, which nothing mends.
  caught-by: [cleanup.drops-handle.forced]
  edits:
    - {in: sandbox.Remove, old: defer m.drop(s), new: ''}
    - {in: sandbox.mend, new: return errGone}

- name: close-needs-open
  bug: Closing what is not open is an error.
  caught-by: [cleanup.safe]
  edits:
    - {in: sandbox.Manager.Close, new: 'if _, err := m.Get(task); err != nil { return err }'}

- name: idle-sweep-forces
  bug: The idle sweep makes a forced close.
  caught-by: [cleanup.idle.persist]
  edits:
    - in: sandbox.CloseIdle
      new: |
        for _, s := range m.sandboxes() {
          if s.idleFor() >= m.config().Lifetime {
            _, _ = m.Remove(ctx, s.plan.owner)
          }
        }

- name: lifetime-in-<unit>
  bug: The idle sweep reads lifetime_seconds as <unit>.
  each:
    - {unit: milliseconds, scale: / 1000, checks: cleanup.idle.not-yet}
    - {unit: minutes, scale: '* 60', checks: cleanup.idle.opt-out}
  caught-by: [<checks>]
  edits:
    - {in: sandbox.CloseIdle, old: .Lifetime, new: .Lifetime <scale>}

- name: force-only-stops
  bug: A forced close stops the container and leaves it.
  caught-by: [cleanup.force-remove]
  edits:
    - {in: sandbox.Remove, old: 'err := m.teardown(ctx, container)', new: '_, err := m.engine.call(ctx, stopLimit, "stop", container)'}

- name: force-needs-open
  bug: A forced close removes only what this process has open.
  historic: true
  caught-by: [cleanup.force-unopened.persist]
  edits:
    - {in: sandbox.Remove, old: range found, new: 'range found[:0]'}

- name: force-ignores-mode
  bug: A forced close in opt-out mode also removes the task's persist-mode container.
  caught-by: [cleanup.force-unopened.opt-out]
  edits:
    - {in: sandbox.Remove, old: 'identify(cfg, task)', new: 'identify(cfg, task); id.optOut = false'}

- name: grace-9s
  bug: The stop gives 9 s of grace.
  caught-by: [cleanup.graceful]
  edits:
    - {in: sandbox.teardown, old: stopGrace, new: '"9"'}

- name: removal-without-stop
  bug: A container is removed by force, with no stop first.
  caught-by: [cleanup.graceful]
  edits:
    - {in: sandbox.teardown, new: 'return m.discard(ctx, id)'}

- name: teardown-without-force
  bug: Teardown removes without force, which fails after a failed stop.
  caught-by: [cleanup.stop-fails]
  edits:
    - {in: sandbox.discard, old: '"--force",', new: ''}

- name: failed-removal-<name>
  bug: After a failed removal the agent <words>.
  each: [{name: blocks, words: opens nothing more, then: m.end(err)}, {name: ends, words: exits, then: os.Exit(1)}]
  caught-by: [cleanup.remove-fails]
  edits:
    - {in: sandbox.discard, old: 'errGone) {', new: 'errGone) { <then>;'}

- name: teardown-deletes-folders
  bug: The task's host folders go with its container.
  caught-by: [cleanup.keeps-workspace]
  edits:
    - {in: sandbox.teardown, new: defer os.RemoveAll(m.config().SandboxDir)}

- name: teardown-detached
  bug: Teardown is left to a child process that nobody waits for.
  historic: true
  caught-by: [cleanup.exit-waits]
  edits:
    - in: sandbox.teardown
      new: return exec.Command("/bin/sh", "-c", `docker stop -t 10 "$0"; docker rm -f "$0"`, id).Start()

- name: exit-waits-5s
  bug: The exit path gives teardown 5 s, which is less than the grace.
  caught-by: [cleanup.exit-waits]
  edits:
    - {in: sandbox.Shutdown, new: 'time.AfterFunc(5*time.Second, func() { os.Exit(0) })'}

- name: stop-waits-25s
  bug: A stop that hangs holds the exit up for 25 s.
  caught-by: [cleanup.exit-bounded]
  edits:
    - {in: sandbox.teardown, old: stopLimit, new: 25 * time.Second}
