- name: no-lock-between-processes
  bug: Nothing keeps two processes from each making the task's container.
  historic: true
  caught-by: [race.open]
  edits:
    - {in: sandbox.lock, new: 'return func() {}, nil'}
    - {in: sandbox.launch, new: name += rand.Text()}

- name: sweep-forces
  bug: The sweep removes by force.
  historic: true
  caught-by: [race.reaper]
  edits:
    - {in: sandbox.removeExited, old: '"rm"', new: '"rm", "--force"'}

- name: forced-teardown-untracked
  bug: A forced close tears down in the background, and neither the next open nor the exit waits for it.
  historic: true
  caught-by: [race.force-reopen, leak.close-then-exit.forced]
  edits:
    - {in: sandbox.Remove, old: 'err := m.teardown(ctx, container)', new: 'go m.teardown(ctx, container); var err error'}
