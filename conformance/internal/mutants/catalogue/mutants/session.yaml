- name: sessions-have-one-key
  bug: The sessions of a process are isolated from others, but not from each other.
  caught-by: [session.own-container.separate, session.own-container.label, session.own-container.file, session.own-container.code]
  edits:
    - {in: sandbox.owner, old: 'Task{Session: t.Session}', new: 'Task{Session: "session"}'}

- name: session-adopts
  bug: A session looks for a container with its id, like a task.
  caught-by: [session.own-container.never-adopts]
  edits:
    - {in: sandbox.Manager.lookup, new: id.optOut = !m.config().PersistAcrossProcesses}

- name: session-persists
  bug: A session's container follows persist mode, and so is never removed.
  caught-by: [session.lifetime.close, session.lifetime.agent, session.lifetime.exit, session.lifetime.idle]
  edits:
    - {in: sandbox.close, old: s.plan.optOut, new: '!s.plan.cfg.PersistAcrossProcesses'}

- name: subagent-forgets-session
  bug: A session's subagent uses the container of the task default.
  caught-by: [session.subagents.shares]
  edits:
    - {in: adapter.task, new: s.Parent = ""}

- name: subagent-closes-session
  bug: Closing a subagent closes its parent's session.
  caught-by: [session.subagents.close, session.subagents.agent]
  edits:
    - {in: sandbox.Manager.Close, new: task.Subagent = false}

- name: session-mounts-cwd
  bug: A session's workspace is the process's cwd, whatever is attached to it.
  caught-by: [session.own-workspace.attached, session.own-workspace.file, session.own-workspace.code]
  edits:
    - {in: sandbox.newPlan, new: attached = cfg.Cwd}

- name: session-falls-back-to-cwd
  bug: A session with no folder gets the process's cwd.
  caught-by: [session.own-workspace.none]
  spares: [session.own-workspace]
  edits:
    - {in: sandbox.newPlan, new: 'attached = cmp.Or(attached, cfg.Cwd)'}

- name: tmpfs-means-opt-out
  bug: With container_persistent off, every container is a process's own.
  caught-by: [session.exempt, cleanup.persist-noop.close.tmpfs, cleanup.exit-noop.tmpfs]
  edits:
    - {in: sandbox.identify, new: cfg.PersistAcrossProcesses = cfg.PersistAcrossProcesses && cfg.ContainerPersistent}

- name: session-mounts-unasked
  bug: A session's folder is mounted although mount-cwd is off.
  caught-by: [session.own-container.no-host-folders]
  edits:
    - {in: sandbox.newPlan, new: cfg.MountCwd = attached != ""}

- name: close-ends-all-sessions
  bug: Closing a session closes the others too.
  caught-by: [session.lifetime.other-session]
  edits:
    - {in: sandbox.Manager.Close, new: 'for _, s := range m.sandboxes() { _ = m.discard(ctx, s.ContainerID()) }'}
