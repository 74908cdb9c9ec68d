- name: unstarted-is-left
  bug: A container that will not start is left behind.
  historic: true
  caught-by: [leak.failed-start.persist]
  edits:
    - in: sandbox/acquire.go
      old: errors.Join(err, m.discard(context.WithoutCancel(ctx), id))
      new: err

- name: reason-is-lost
  bug: The error of a failed start lacks the daemon's reason.
  caught-by: [leak.failed-start.opt-out]
  edits:
    - in: sandbox/engine.go
      old: 'container %s: %w", verb, short(id), err)'
      new: container %s", verb, short(id))

- name: never-tethered
  bug: Nothing stops an opt-out container when its owner is killed.
  historic: true
  caught-by: [leak.killed-owner]
  edits:
    - in: sandbox/sandbox.go
      old: if s.plan.optOut {
      new: if false {
