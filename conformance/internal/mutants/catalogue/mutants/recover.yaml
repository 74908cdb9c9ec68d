- name: <case>-is-not-mended
  bug: Nothing is done about a container that has been <case>.
  each:
    - {case: removed, test: 'errors.Is(err, errGone)'}
    - {case: stopped, test: state == stateExited}
    - {case: paused, test: state == statePaused}
  caught-by: [recover.gone.<case>]
  edits:
    - {in: sandbox.mend, new: 'if state, err := s.state(ctx); <test> { return fmt.Errorf("the container is %s (%v)", state, err) }'}
    - {in: sandbox.resume, new: return}

- name: mending-replaces
  bug: A stopped or paused container is replaced.
  caught-by: [recover.keeps-files.stopped, recover.keeps-files.paused]
  edits:
    - {in: sandbox.mend, new: 'for s.manager.discard(ctx, s.ContainerID()) != nil && ctx.Err() == nil { time.Sleep(50 * time.Millisecond) }'}
    - {in: sandbox.resume, new: 'if state, _ := s.state(ctx); state == statePaused { _ = s.manager.discard(ctx, s.ContainerID()) }'}

- name: replacement-starts-clean
  bug: The container that replaces a removed one gets empty folders.
  caught-by: [recover.keeps-files.removed]
  edits:
    - {in: sandbox.launch, new: 'for _, folder := range p.folders { _ = os.Rename(folder, folder+".old") }'}

- name: retry-<name>
  bug: A failed command is run again if <words>.
  each:
    - {name: by-output, words: its output sounds like the daemon's, test: 'bytes.Contains(output, []byte("is not running"))', case: misleading-output}
    - {name: after-death, words: its container died under it, test: err != nil || result.Status == 137, case: container-dies}
  caught-by: [recover.no-rerun.<case>]
  edits:
    - {in: adapter.exec, old: 'box.Exec(ctx, cmd)', new: 'box.Exec(ctx, cmd); if <test> { result, err = box.Exec(ctx, cmd) }'}

- name: replacement-loses-<aspect>
  bug: The container that replaces a removed one does not get its <aspect>.
  each:
    - {aspect: image, change: s.plan.cfg.Image = config.Default().Image}
    - {aspect: labels, change: s.plan.profile = "default-" + s.plan.profile}
    - {aspect: mounts, change: 's.plan.mounts = s.plan.mounts[1:]'}
    - {aspect: limits, change: s.plan.cfg.MemoryMB = 0}
    - {aspect: privileges, change: s.plan.cfg.NoNetwork = false}
    - {aspect: variables, change: 's.forward(map[string]string{"SET": ""})'}
  caught-by: [recover.same-settings.<aspect>]
  edits:
    - {in: sandbox.mend, new: <change>}

- name: replacement-not-sought
  bug: A removed container is replaced without a look for another process's.
  caught-by: [recover.same-settings.adopts]
  edits:
    - {in: sandbox.mend, old: 'm.acquire(ctx, s.plan, warn)', new: 'm.launch(ctx, s.plan, "hermes-"+short(digest(container)), warn)'}
