- name: sweep-takes-one
  bug: A sweep removes one orphan at most.
  caught-by: [reaper.removes-old]
  edits:
    - {in: sandbox.removeExited, new: 'orphans = orphans[:min(len(orphans), 1)]'}

- name: age-from-creation
  bug: An orphan's age counts from its creation.
  caught-by: [reaper.spares-young]
  edits:
    - {in: sandbox.expired, new: c.Finished = c.Created}

- name: threshold-<name>
  bug: The threshold is <words>.
  each:
    - {name: single, words: the lifetime itself, value: 'max(cfg.Lifetime, minLifetime)', checks: reaper.threshold}
    - {name: triple, words: three times the lifetime, value: '3 * max(cfg.Lifetime, minLifetime)', checks: reaper.threshold}
    - {name: fixed, words: 600 s whatever the lifetime, value: 600 * time.Second, checks: reaper.threshold.longer reaper.threshold.shorter}
    - {name: low-floor, words: 'at least 60 s, not 120', value: 'max(2*cfg.Lifetime, minLifetime)', checks: reaper.floor}
  caught-by: [<checks>]
  edits:
    - {in: sandbox, old: '2 * max(cfg.Lifetime, minLifetime)', new: <value>}

- name: sweep-ignores-state
  bug: The sweep goes by FinishedAt alone, and removes by force.
  caught-by: [reaper.spares-running]
  edits:
    - {in: sandbox.survey, new: filters = nil}
    - {in: sandbox.expired, new: c.State = stateExited}
    - {in: sandbox.removeExited, old: '"rm"', new: '"rm", "--force"'}

- name: sweep-drops-profile
  bug: The sweep does not filter on the profile.
  caught-by: [reaper.profile]
  edits:
    - {in: sandbox.survey, new: all = true}

- name: sweep-drops-marker
  bug: The sweep does not filter on the marker.
  caught-by: [reaper.marker]
  edits:
    - {in: sandbox.survey, old: ', markerFilter', new: ''}

- name: fraction-<name>
  bug: A FinishedAt with <words> fractional digits is not understood, and counts as very old.
  historic: true
  each:
    - {name: too-long, words: more than six, digits: '\.\d{7}', cases: '[7-9]'}
    - {name: too-short, words: fewer than seven, digits: ':\d\d(\.\d{1,6})?Z', cases: '[0-6]'}
  caught-by: [reaper.nanoseconds.<cases>-digits]
  edits:
    - in: sandbox.parseTime
      new: |
        if regexp.MustCompile(`<digits>`).MatchString(text) {
          return time.Unix(0, 0)
        }

- name: offset-ignored
  bug: Every FinishedAt is read as UTC.
  caught-by: [reaper.nanoseconds.offset-*]
  edits:
    - {in: sandbox.parseTime, new: 'text = regexp.MustCompile(`[+-]\d\d:\d\d$`).ReplaceAllString(text, "Z")'}

- name: zero-time-is-ancient
  bug: The zero time, and what is no date, count as very long ago.
  historic: true
  caught-by: [reaper.unknown-age.zero, reaper.unknown-age.empty, reaper.unknown-age.text]
  edits:
    - {in: sandbox.expired, old: '!c.Finished.IsZero()', new: 'true'}

- name: future-is-old
  bug: A time in the future counts as that long ago.
  caught-by: [reaper.unknown-age.future]
  edits:
    - {in: sandbox.expired, old: time.Since(c.Finished), new: time.Since(c.Finished).Abs()}

- name: failed-sweep-is-fatal
  bug: The open sweeps by itself, and fails if the sweep does.
  caught-by: [reaper.list-fails]
  edits:
    - in: sandbox.attach
      new: |
        if _, err := m.Reap(ctx, ReapOptions{}); err != nil {
          return nil, err
        }

- name: failed-inspect-ends-sweep
  bug: Nothing is removed if one inspect fails.
  caught-by: [reaper.one-fails.inspect]
  edits:
    - {in: sandbox.reap, old: options.DryRun, new: options.DryRun || inspectErr != nil}

- name: failed-removal-ends-sweep
  bug: The sweep ends at the first removal that fails.
  caught-by: [reaper.one-fails.remove]
  edits:
    - in: sandbox.removeExited
      new: |
        for _, c := range orphans {
          if _, err := m.engine.call(ctx, callLimit, "rm", c.ID); err != nil {
            return nil, err
          }
        }
        return orphans, nil

- name: open-waits-for-hung-sweep
  bug: The open waits for the sweep, which gives one container a minute.
  caught-by: [reaper.bounded]
  edits:
    - {in: sandbox.connect, new: _ = m.Settle(ctx)}
    - {in: sandbox.inBatches, old: singleLimit, new: time.Minute}

- name: every-open-sweeps
  bug: Each open starts a sweep.
  caught-by: [reaper.once]
  edits:
    - {in: sandbox.sweepOnce, old: m.sweep != nil, new: 'false'}

- name: swept-is-noted-late
  bug: A sweep counts only once it is over, so an open meanwhile starts another.
  caught-by: [reaper.once.parallel-opens]
  spares: [reaper.once]
  edits:
    - in: sandbox.sweepOnce
      old: m.sweep != nil
      new: m.sweep != nil && func() bool { select { case <-m.sweep.done:; return true; default:; return false } }()

- name: switch-ignored
  bug: The sweep runs with docker_orphan_reaper off.
  caught-by: [reaper.disabled]
  edits:
    - {in: sandbox.sweepOnce, new: cfg.OrphanReaper = true}

- name: podman-state-unread
  bug: Podman's "Up 2 seconds ago" is not understood as running.
  caught-by: [reaper.podman.preference*]
  edits:
    - {in: sandbox.parseState, old: word == "up", new: 'false'}

- name: podman-time-unread
  bug: FinishedAt comes from a template, which Podman fills in another layout.
  caught-by: [reaper.podman.sweep]
  edits:
    - in: sandbox.describe
      old: range details {
      new: |
        range details {
          out, _ := m.engine.call(ctx, limit, "inspect", "--format", "{{.State.FinishedAt}}", c.ID)
          c.State.FinishedAt = strings.TrimSpace(out)
