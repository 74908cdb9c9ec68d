- name: sweep-takes-one
  bug: A sweep removes one orphan at most.
  caught-by: [reaper.removes-old]
  edits:
    - in: sandbox/reap.go
      old: m.removeExited(ctx, orphans)
      new: m.removeExited(ctx, orphans[:min(len(orphans), 1)])

- name: age-from-creation
  bug: An orphan's age counts from its creation.
  caught-by: [reaper.spares-young]
  edits:
    - in: sandbox/reap.go
      old: time.Since(c.Finished)
      new: time.Since(c.Created)

- name: factor-1
  bug: The threshold is the lifetime itself.
  caught-by: [reaper.threshold.default]
  edits:
    - in: sandbox/reap.go
      old: threshold = 2 *
      new: threshold = 1 *

- name: factor-3
  bug: The threshold is three times the lifetime.
  caught-by: [reaper.threshold.default]
  edits:
    - in: sandbox/reap.go
      old: threshold = 2 *
      new: threshold = 3 *

- name: threshold-fixed
  bug: The threshold is 600 s whatever the lifetime.
  caught-by: [reaper.threshold.longer, reaper.threshold.shorter]
  edits:
    - in: sandbox/reap.go
      old: 2 * max(cfg.Lifetime, minLifetime)
      new: 600 * time.Second

- name: floor-after-doubling
  bug: The floor of 60 s applies to the threshold, not to the lifetime.
  caught-by: [reaper.floor]
  edits:
    - in: sandbox/reap.go
      old: 2 * max(cfg.Lifetime, minLifetime)
      new: max(2*cfg.Lifetime, minLifetime)

- name: sweep-ignores-state
  bug: The sweep goes by FinishedAt alone, and removes by force.
  caught-by: [reaper.spares-running.running, reaper.spares-running.paused]
  edits:
    - in: sandbox/reap.go
      old: ', "status="+stateExited, "status="+stateCreated'
      new: ''
    - in: sandbox/reap.go
      old: c.State == stateExited &&
      new: ''
    - in: sandbox/reap.go
      old: '[]string{"rm"}'
      new: '[]string{"rm", "--force"}'

- name: sweep-drops-profile
  bug: The sweep does not filter on the profile.
  caught-by: [reaper.profile]
  edits:
    - in: sandbox/list.go
      old: append(filters, profileFilter(cfg.Profile))...
      new: filters...

- name: sweep-drops-marker
  bug: The sweep does not filter on the marker.
  caught-by: [reaper.marker.absent]
  edits:
    - in: sandbox/list.go
      old: filters = append(filters, markerFilter)
      new: ''

- name: six-digits-at-most
  bug: A FinishedAt with more than six fractional digits is refused.
  historic: true
  caught-by: [reaper.nanoseconds.7-digits, reaper.nanoseconds.9-digits]
  edits:
    - in: sandbox/engine.go
      old: t, _ := time.Parse(time.RFC3339Nano, text)
      new: |
        t, _ := time.Parse(time.RFC3339Nano, text)
        if t.Nanosecond()%1000 != 0 {
          return time.Time{}
        }

- name: offset-ignored
  bug: Every FinishedAt is read as UTC.
  caught-by: [reaper.nanoseconds.offset-east, reaper.nanoseconds.offset-west]
  edits:
    - in: sandbox/engine.go
      old: time.Parse(time.RFC3339Nano, text)
      new: time.Parse("2006-01-02T15:04:05", text[:min(len(text), 19)])

- name: zero-time-is-ancient
  bug: The zero time counts as very long ago.
  historic: true
  caught-by: [reaper.unknown-age.zero, reaper.unknown-age.text]
  edits:
    - in: sandbox/reap.go
      old: '!c.Finished.IsZero() &&'
      new: ''

- name: future-is-old
  bug: A time in the future counts as that long ago.
  caught-by: [reaper.unknown-age.future]
  edits:
    - in: sandbox/reap.go
      old: time.Since(c.Finished)
      new: time.Since(c.Finished).Abs()

- name: failed-sweep-is-fatal
  bug: The open sweeps by itself, and fails if the sweep does.
  caught-by: [reaper.list-fails]
  edits:
    - in: sandbox/manager.go
      old: m.sweepOnce(cfg)
      new: |
        if cfg.OrphanReaper {
          if _, err := m.Reap(ctx, ReapOptions{}); err != nil {
            return nil, err
          }
        }

- name: failed-inspect-ends-sweep
  bug: Nothing is removed if one inspect fails.
  caught-by: [reaper.one-fails.inspect]
  edits:
    - in: sandbox/reap.go
      old: if options.DryRun {
      new: if options.DryRun || inspectErr != nil {

- name: failed-removal-ends-sweep
  bug: The sweep ends at the first removal that fails.
  caught-by: [reaper.one-fails.remove]
  edits:
    - in: sandbox/reap.go
      old: removed, err := m.removeExited(ctx, orphans)
      new: |
        var removed []Container
        for _, c := range orphans {
          if _, err = m.removeExited(ctx, []Container{c}); err != nil {
            break
          }
          removed = append(removed, c)
        }

- name: open-waits-for-hung-sweep
  bug: The open waits for the sweep, which gives one container a minute.
  caught-by: [reaper.bounded.inspect, reaper.bounded.remove]
  edits:
    - in: sandbox/manager.go
      old: m.sweepOnce(cfg)
      new: m.sweepOnce(cfg); _ = m.Settle(ctx)
    - in: sandbox/list.go
      old: singleLimit = 7 * time.Second
      new: singleLimit = time.Minute

- name: every-open-sweeps
  bug: Each open starts a sweep.
  caught-by: [reaper.once.later-opens]
  edits:
    - in: sandbox/reap.go
      old: m.sweep != nil ||
      new: ''

- name: swept-is-noted-late
  bug: A sweep counts only once it is over, so an open meanwhile starts another.
  caught-by: [reaper.once.parallel-opens]
  edits:
    - in: sandbox/manager.go
      old: sweep *sweep
      new: sweep *sweep; swept atomic.Bool
    - in: sandbox/reap.go
      old: m.sweep != nil ||
      new: m.swept.Load() ||
    - in: sandbox/reap.go
      old: defer close(done)
      new: defer close(done); defer m.swept.Store(true)

- name: switch-ignored
  bug: The sweep runs with docker_orphan_reaper off.
  caught-by: [reaper.disabled]
  edits:
    - in: sandbox/reap.go
      old: '|| !cfg.OrphanReaper'
      new: ''

- name: podman-state-unread
  bug: Podman's "Up 2 seconds ago" is not understood as running.
  caught-by: [reaper.podman.preference]
  edits:
    - in: sandbox/engine.go
      old: 'case word == "up": return stateRunning'
      new: ''

- name: podman-time-unread
  bug: FinishedAt comes from a template, which Podman fills in another layout.
  caught-by: [reaper.podman.sweep]
  edits:
    - in: sandbox/list.go
      old: for _, c := range details {
      new: |
        for _, c := range details {
          out, _ := m.engine.call(ctx, limit, "inspect", "--format", "{{.State.FinishedAt}}", c.ID)
          c.State.FinishedAt = strings.TrimSpace(out)
