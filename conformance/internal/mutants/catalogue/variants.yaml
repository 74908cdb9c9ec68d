- name: other-spellings
  difference: It uses the container subcommands, short flags, flags with = and after the operand, and --mount, in another order.
  areas: [label, reuse, cleanup, reaper, container]
  edits:
    - in: sandbox/plan.go
      old: '"create", "--name", name, "--workdir", p.dir, "--init", "--security-opt", "no-new-privileges", "--pids-limit", pidLimit, "--cap-drop", "ALL", "--cap-add", "DAC_OVERRIDE",'
      new: '"container", "create", "--cap-add=cap_dac_override", "--cap-drop=all", "--pids-limit=" + pidLimit, "--security-opt=no-new-privileges:true", "--init=true", "--restart=no", "-w", p.dir, "--name=" + name,'
    - in: sandbox/plan.go
      old: args = append(args, "--label", label)
      new: args = slices.Insert(args, 2, "-l", label)
    - in: sandbox/plan.go
      old: '"--memory", megabytes(p.cfg.MemoryMB)'
      new: '"-m", strconv.Itoa(p.cfg.MemoryMB<<20)'
    - in: sandbox/plan.go
      old: 'case strings.Contains(m.source, ":"):'
      new: 'case m.options == "" && path.IsAbs(m.source):'
    - in: sandbox/engine.go
      old: '"ps", "--all",'
      new: '"container", "ls", "-a",'
    - in: sandbox/engine.go
      old: args = append(args, "--filter", filter)
      new: args = slices.Insert(args, 2, "-f", filter)
      import: slices
    - in: sandbox/engine.go
      old: '"container", "inspect"'
      new: '"inspect", "--type=container"'
    - in: sandbox/close.go
      old: '"stop", "-t", stopGrace, id'
      new: '"container", "stop", id'
    - in: sandbox/close.go
      old: '"rm", "--force", id'
      new: '"container", "rm", id, "-fv"'
    - in: sandbox/sandbox.go
      old: '"exec", "--interactive", "--workdir", "/",'
      new: '"container", "exec", "-iw/",'

- name: run-detached
  difference: It makes and starts a container with one run --detach, where the reference has create and then start.
  areas: [reuse, race, leak]
  edits:
    - in: sandbox/plan.go
      old: '"create", "--name"'
      new: '"run", "--detach", "--name"'
    - in: sandbox/acquire.go
      old: if err := m.engine.wake(ctx, patientLimit, id, stateCreated); err != nil {
      new: if err := m.engine.wake(ctx, patientLimit, id, stateRunning); err != nil {
    - in: sandbox/acquire.go
      old: stderr.said.String()); err != nil {
      new: |
        stderr.said.String()); err != nil {
          for _, unstarted := range strings.Fields(stdout.String()) {
            _ = m.discard(context.WithoutCancel(ctx), unstarted)
          }

- name: create-inspect-start
  difference: It inspects what it has created, and then starts it by name.
  areas: [race, leak]
  edits:
    - in: sandbox/acquire.go
      old: if err := m.engine.wake(ctx, patientLimit, id, stateCreated); err != nil {
      new: |
        if made, err := m.engine.inspect(ctx, callLimit, id); err == nil {
          name = strings.TrimPrefix(made[0].Name, "/")
        }
        if err := m.engine.wake(ctx, patientLimit, name, stateCreated); err != nil {

- name: single-inspect
  difference: It inspects and removes orphans one at a time, where the reference has batches, and sweeps before it opens.
  areas: [reaper, race]
  edits:
    - in: sandbox/list.go
      old: batchSize = 1000
      new: batchSize = 1
    - in: sandbox/manager.go
      old: m.sweepOnce(cfg)
      new: m.sweepOnce(cfg); _ = m.Settle(ctx)

- name: labels-alone
  difference: It remembers no container between processes, so every open goes by a listing.
  areas: [label, reuse, identity]
  edits:
    - in: sandbox/acquire.go
      old: last != "" {
      new: false && last != "" {

- name: extra-labels
  difference: Its containers have further labels, some of them named like the three.
  areas: [label, reuse, identity]
  edits:
    - in: sandbox/identity.go
      old: labelMarker + "=1",
      new: labelMarker + "=1", "hermes-agent-version=2", "hermes-task-id.note=any text/at:all", "org.example.empty=",

- name: probe-containers
  difference: Before each sandbox it runs one container to try the image, and creates and removes another to try the disk limit.
  areas: [reuse, cleanup, container, race, leak]
  edits:
    - in: sandbox/acquire.go
      old: quota := p.cfg.DiskMB > 0 && !m.noQuota.Load()
      new: |
        trial := "probe-" + rand.Text()
        if _, err := m.engine.call(ctx, patientLimit, "run", "--rm", "--name", trial, p.cfg.Image, "true"); err != nil {
          _ = m.discard(ctx, trial)
        }
        probe, refusal := m.engine.call(ctx, callLimit, "create", "--storage-opt", "size=1g", p.cfg.Image, "true")
        if refusal == nil {
          _ = m.discard(ctx, strings.TrimSpace(probe))
        }
        quota := p.cfg.DiskMB > 0 && refusal == nil

- name: pull-first
  difference: It pulls the image before each create, and gives up if it cannot.
  areas: [label, reuse, leak]
  edits:
    - in: sandbox/acquire.go
      old: for _, folder := range p.folders {
      new: |
        if _, err := m.engine.call(ctx, patientLimit, "pull", p.cfg.Image); err != nil {
          return "", fmt.Errorf("pulling the image: %w", err)
        }
        for _, folder := range p.folders {

- name: microseconds
  difference: It cuts times to microseconds, as Python has to.
  areas: [reaper]
  edits:
    - in: sandbox/engine.go
      old: time.Parse(time.RFC3339Nano, text) return t
      new: time.Parse(time.RFC3339Nano, text); return t.Truncate(time.Microsecond)

- name: shell-at-open
  difference: Its open fails unless a first command prints what it should, and it declares needs_shell.
  areas: [reuse, race, leak]
  edits:
    - in: adapter/adapter.go
      old: 'Transport: protocol.TransportCLI,'
      new: 'Transport: protocol.TransportCLI, NeedsShell: true,'
    - in: sandbox/manager.go
      import: errors
      old: m.mu.Lock() defer m.mu.Unlock() m.open[task] = s
      new: |
        if said, err := m.engine.call(ctx, patientLimit, "exec", s.ContainerID(), "bash", "-c", "echo $((6 * 7))"); said != "42\n" {
          m.close(ctx, s)
          return nil, errors.Join(errors.New("the container's shell does not work"), err)
        }
        m.mu.Lock()
        defer m.mu.Unlock()
        m.open[task] = s

- name: api-client
  difference: It shares no code with the reference, uses the Engine API and no CLI, and tears down in the background.
  main: conformance/internal/mutants/cmd/api-agent
  areas: [label, reuse, cleanup, reaper]
  docker: true
