- name: never-reuses
  bug: Every process makes a container of its own.
  caught-by: [reuse.running]
  edits:
    - &by-listing {in: sandbox.lastContainer, new: return ""}
    - {in: sandbox.Manager.lookup, new: 'return nil, nil'}
    - &any-name {in: sandbox.launch, new: name += rand.Text()}

- name: attach-restarts
  bug: A container that is found running is restarted.
  caught-by: [reuse.running]
  edits:
    - *by-listing
    - {in: sandbox.wake, old: 'case stateRunning: return nil', new: 'case stateRunning: verb = "restart"'}

- name: attach-<name>
  bug: A process that attaches to a running container <words>.
  each:
    - {name: tidies-files, words: empties its /workspace, checks: reuse.keeps-files, script: rm -rf /workspace/*}
    - name: ends-jobs
      words: ends the jobs of earlier ones
      checks: reuse.keeps-processes
      script: 'for p in /proc/[0-9]*; do read -r c <$p/cmdline; [[ $c != sleep[0-9]* ]] || kill ${p#/proc/}; done'
  caught-by: [<checks>]
  edits:
    - in: sandbox.connect
      new: _, _ = m.engine.call(ctx, findLimit, "exec", p.lastContainer(), "bash", "-c", `<script>`)

- name: lookup-by-raw-id
  bug: The lookup filters on the raw task id, and the label holds the safe one.
  caught-by: [reuse.raw-id.punctuation, reuse.raw-id.emoji, reuse.raw-id.letters, reuse.raw-id.slashes, reuse.raw-id.one-over, reuse.raw-id.multibyte, reuse.raw-id.empty]
  spares: [label.sanitize]
  edits:
    - *by-listing
    - *any-name
    - {in: sandbox.taskFilter, old: sanitize(task), new: task}

- name: lookup-has-own-sanitizer
  bug: The lookup has a sanitizer of its own, which replaces dots and cuts at 60 characters.
  caught-by: [reuse.raw-id.plain, reuse.raw-id.fits]
  edits:
    - *by-listing
    - *any-name
    - {in: sandbox.taskFilter, new: 'task = strings.ReplaceAll(task[:min(len(task), 60)], ".", "_")'}

- name: lookup-omits-stopped
  bug: The listing lacks --all.
  caught-by: [reuse.stopped]
  edits:
    - {in: sandbox.list, old: '"--all",', new: ''}

- name: stopped-is-replaced
  bug: A container that was killed is removed and made anew.
  caught-by: [reuse.restart-keeps-files]
  edits:
    - in: sandbox.connect
      new: _, _ = m.engine.call(ctx, callLimit, "rm", p.lastContainer())

- name: <place>-listed-wins
  bug: Among duplicates the <place> listed is used, whatever its state.
  each: [{place: first, other: last, part: ':min(len(found), 1)'}, {place: last, other: first, part: 'max(len(found)-1, 0):'}]
  caught-by: [reuse.prefers-running.listed-<other>]
  edits:
    - {in: sandbox.choose, new: 'found = found[<part>]'}

- name: all-duplicates-started
  bug: Every stopped duplicate is started.
  caught-by: [reuse.one-of-stopped]
  edits:
    - in: sandbox.acquire
      old: choose(found); ok {
      new: |
        choose(found); ok {
          for _, c := range found {
            _ = m.engine.wake(ctx, callLimit, c.id, c.state)
          }

- name: always-tethered
  bug: A persist-mode container too is made to stop when its owner dies.
  caught-by: [cleanup.signal-noop.sigkill]
  docker: true
  edits:
    - {in: sandbox.use, old: s.plan.optOut, new: 'true'}

- name: stale-owner-file
  bug: A file marks the container as in use, and a killed owner leaves it there, so the next process makes another.
  caught-by: [reuse.after-kill]
  edits:
    - in: sandbox.connect
      new: |
        if _, err := os.OpenFile(filepath.Join(p.home, "in-use-"+digest(p.task)), os.O_CREATE|os.O_EXCL, 0o600); err != nil {
          owner, _ := os.ReadFile(filepath.Join(p.home, "owner"))
          _, gone := os.Stat("/proc/" + string(owner) + "/cwd")
          p.optOut = p.optOut || gone != nil
        }
        _ = os.WriteFile(filepath.Join(p.home, "owner"), []byte(strconv.Itoa(os.Getpid())), 0o600)
    - {in: sandbox.disconnect, new: '_ = os.Remove(filepath.Join(s.plan.home, "in-use-"+digest(s.plan.task)))'}

- name: failed-start-is-fatal
  bug: When the container that was found will not start, the open fails.
  caught-by: [reuse.start-fails]
  edits:
    - {in: sandbox.acquire, old: 'errors.Is(err, ErrNoDaemon)', new: 'true'}

- name: failed-lookup-is-fatal
  bug: When the lookup fails, the open fails.
  caught-by: [reuse.lookup-fails]
  edits:
    - {in: sandbox.acquire, old: 'errors.Is(lookupErr, ErrNoDaemon)', new: lookupErr != nil}

- name: <case>-waits-50s
  bug: The <case> may take 50 s.
  each: [{case: listing, in: list}, {case: start, in: acquire}]
  caught-by: [reuse.bounded.<case>]
  edits:
    - {in: sandbox.<in>, old: findLimit, new: 50*time.Second}

- name: lookup-drops-<name>
  bug: The lookup does not filter on the <name>.
  each:
    - {name: task, filter: ', taskFilter(id.task)', checks: reuse.by-task}
    - {name: profile, filter: ', profileFilter(id.profile)', checks: reuse.by-profile}
    - {name: marker, filter: ', markerFilter', checks: reuse.needs-marker}
  caught-by: [<checks>]
  edits:
    - {in: sandbox.Manager.lookup, old: <filter>, new: ''}

- name: remembered-per-home
  bug: All the tasks of a home share one remembered container.
  caught-by: [reuse.by-task]
  edits:
    - {in: sandbox.lastFile, new: p.task = ""}

- name: marker-of-any-value
  bug: The filter asks for the marker, but not for its value.
  caught-by: [reuse.needs-marker.zero, reaper.marker.zero]
  edits:
    - in: sandbox.list
      new: |
        if i := slices.Index(filters, markerFilter); i >= 0 {
          filters[i] = "label=" + labelMarker
        }

- name: own-labels-required
  bug: A container without the reference's extra labels is not adopted.
  caught-by: [reuse.adopts]
  edits:
    - {in: sandbox.adopts, new: 'if labels[labelTaskDigest] == "" { return false }'}

- name: drift-rebuilds
  bug: A container that differs from the settings is replaced.
  caught-by: [reuse.labels-only]
  edits:
    - in: sandbox.attach
      old: m.connect(ctx, p)
      new: |
        m.connect(ctx, p)
        if err == nil && strings.Contains(fmt.Sprint(s.Warnings()), "differs") && m.discard(ctx, s.ContainerID()) == nil {
          s.disconnect()
          s, err = m.connect(ctx, p)
        }

- name: extra-args-rebuild
  bug: With docker_extra_args, which cannot be compared, every process replaces the container.
  caught-by: [reuse.extra-args]
  spares: [container.extra-args]
  edits:
    - {in: sandbox.connect, new: 'if len(p.cfg.ExtraArgs) > 0 { _ = m.discard(ctx, p.lastContainer()) }'}

- name: opt-out-looks-up
  bug: Opt-out mode looks for containers like persist mode.
  caught-by: [reuse.opt-out]
  edits:
    - {in: sandbox.Manager.lookup, new: id.optOut = false}

- name: subagents-apart
  bug: A subagent with an id gets a container of its own.
  caught-by: [reuse.subagents]
  edits:
    - {in: adapter.task, new: s.Subagent = false}

- name: sessions-always-apart
  bug: Each session gets a container of its own, even with container_persistent.
  caught-by: [reuse.sessions-share]
  edits:
    - {in: sandbox.owner, new: cfg.ContainerPersistent = false}

- name: <tool>-tool-forgets-task
  bug: The <tool> tool always opens the task default.
  each: [{tool: file, checks: reuse.all-tools.terminal-first reuse.all-tools.file-first}, {tool: code, checks: reuse.all-tools.code-*}]
  caught-by: [<checks>]
  edits:
    - {in: adapter.open, new: 'if p.Tool == "<tool>" { _, _ = a.open(ctx, protocol.OpenParams{Session: protocol.Session{Subagent: true}}) }'}

- name: opens-not-serialized
  bug: Opens of one task in one process do not wait for each other.
  caught-by: [reuse.one-per-process]
  edits:
    - {in: sandbox.claim, new: 'return func() {}, nil'}
    - {in: sandbox.lock, new: 'return func() {}, nil'}
    - *any-name

- name: opt-out-is-adopted
  bug: A persist-mode process adopts the container of an opt-out one.
  historic: true
  caught-by: [reuse.opt-out-private]
  edits:
    - {in: sandbox.adopts, new: 'delete(labels, labelOptOut)'}

- name: sweep-takes-own-task
  bug: The sweep comes first, and reaps the container that the open was about to restart.
  historic: true
  caught-by: [reuse.after-reboot]
  edits:
    - {in: sandbox.connect, new: _ = m.Settle(ctx)}
    - {in: sandbox.wanted, new: return false}

- name: paused-is-started
  bug: A paused container gets a start, which fails, and then a duplicate.
  historic: true
  caught-by: [reuse.paused]
  edits:
    - {in: sandbox.wake, old: '"unpause"', new: '"start"'}

- name: remembered-is-not-compared
  bug: An open that takes the container that it remembers gives no warnings.
  caught-by: [reuse.drift-warning.image, reuse.drift-warning.mount, reuse.drift-warning.limit]
  edits:
    - {in: sandbox.connect, old: '== stateRunning {', new: '== stateRunning { s.warnings = nil;'}

- name: every-attach-warns
  bug: Every attach warns that the container may be out of date.
  caught-by: [reuse.drift-warning.none]
  edits:
    - {in: sandbox.connect, old: '== stateRunning {', new: '== stateRunning { s.warnings = append(s.warnings, "the container may be out of date");'}

- name: no-lockdown
  bug: With docker_network off, a container that has a network is reused.
  caught-by: [reuse.network-lockdown.replaced, reuse.network-lockdown.stopped, reuse.network-lockdown.file, reuse.network-lockdown.code]
  edits:
    - {in: sandbox.locksDown, new: return false}

- name: lockdown-leaves-container
  bug: The container that has a network is passed over, and runs on.
  caught-by: [reuse.network-lockdown.removed]
  spares: [reuse.network-lockdown]
  edits:
    - {in: sandbox.lockDown, old: 'm.discard(ctx, c.id)', new: error(nil)}

- name: lockdown-trusts-the-unknown
  bug: A container that cannot be inspected is taken to have no network.
  caught-by: [reuse.network-lockdown.uninspectable]
  spares: [reuse.network-lockdown]
  edits:
    - {in: sandbox.lockDown, old: err == nil &&, new: err != nil ||}

- name: lockdown-is-silent
  bug: The container is replaced without a word.
  caught-by: [reuse.network-lockdown.warning]
  spares: [reuse.network-lockdown]
  edits:
    - {in: sandbox.lockDown, new: 'warn = func(string) {}'}

- name: lockdown-both-ways
  bug: A container with no network is replaced when docker_network is on.
  caught-by: [reuse.network-one-way.on]
  edits:
    - in: sandbox.connect
      new: |
        if found, err := m.engine.inspect(ctx, callLimit, p.lastContainer()); err == nil && !p.cfg.NoNetwork && found[0].HostConfig.NetworkMode == noNetwork {
          _ = m.discard(ctx, found[0].ID)
        }

- name: lockdown-takes-all
  bug: With docker_network off every container is replaced, whatever its network.
  caught-by: [reuse.network-one-way.off]
  edits:
    - {in: sandbox.lockDown, old: err == nil &&, new: false && err == nil &&}

- name: settings-never-compared
  bug: A reused container is not compared with the settings.
  caught-by: [reuse.never-silent]
  edits:
    - {in: sandbox.review, new: return nil}
    - {in: sandbox.locksDown, new: return false}

- name: own-image-ignored
  bug: A task that registers an image gets the configured one.
  caught-by: [reuse.own-image.terminal, reuse.own-image.file, reuse.own-image.code]
  holds-up: [reuse.own-image.others]
  edits:
    - {in: sandbox.planFor, new: opener.Image = ""}

- name: own-image-spreads
  bug: A task's image becomes the process's setting.
  caught-by: [reuse.own-image.others]
  edits:
    - {in: sandbox.planFor, new: 'cfg.Image = cmp.Or(opener.Image, cfg.Image); m.Reconfigure(cfg)'}
