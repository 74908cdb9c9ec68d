- name: unstarted-is-left
  bug: A container that will not start is left behind.
  historic: true
  caught-by: [leak.failed-start]
  spares: [leak.start-reason]
  edits:
    - {in: sandbox.launch, old: 'm.discard(context.WithoutCancel(ctx), id)', new: nil}

- name: reason-is-lost
  bug: The error of a failed start lacks the daemon's reason.
  caught-by: [leak.start-reason]
  spares: [leak.failed-start]
  edits:
    - {in: sandbox.wake, old: ': %w", verb, short(id), err', new: '", verb, short(id)'}

- name: opt-out-teardown-untracked
  bug: A close tears an opt-out container down in the background, and the exit does not wait for it.
  caught-by: [leak.close-then-exit.opt-out]
  edits:
    - {in: sandbox.close, old: 'err := m.teardown(ctx, s.ContainerID())', new: 'err := func() error { go m.teardown(ctx, s.ContainerID()); return nil }()'}

- name: never-tethered
  bug: Nothing stops an opt-out container when its owner is killed.
  historic: true
  caught-by: [leak.killed-owner]
  edits:
    - {in: sandbox.tether, new: 'return func() {}'}
