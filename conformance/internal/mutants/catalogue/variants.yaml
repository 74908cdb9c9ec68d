- name: other-spellings
  difference: It uses the container subcommands, short flags, flags with = and after the operand, and --mount, in another order.
  areas: [label, reuse, cleanup, reaper, container]
  edits:
    - in: sandbox.processRunner.Run
      new: |
        line, nul := strings.Join(args, "\x00"), strings.NewReplacer(" ", "\x00").Replace
        for _, rule := range [][2]string{
          {`^create --name ([^ ]+) (.*?) --cap-drop ALL`, `create --cap-drop=all --restart=no $2 --name=$1`},
          {` --cap-add DAC_OVERRIDE`, ` --cap-add=cap_dac_override`},
          {` --security-opt no-new-privileges`, ` --security-opt=no-new-privileges:true`},
          {` --init `, ` --init=true `},
          {` --volume (/[^: ]+):(/workspace|/root)\b`, ` --mount type=bind,source=$1,target=$2`},
          {` --interactive --workdir / `, ` -iw/ `},
          {` --(w)orkdir | --(l)abel | --(f)ilter | --(m)emory `, ` -$1$2$3$4 `},
          {`^stop -t 10`, `stop`},
          {`^rm --force (\w+)`, `rm $1 -fv`},
          {`^container inspect`, `inspect --type=container`},
          {`^ps --all`, `container ls -a`},
          {`^(create|start|exec|stop|rm) `, `container $1 `},
        } {
          line = regexp.MustCompile(nul(rule[0])).ReplaceAllString(line, nul(rule[1]))
        }
        args = strings.Split(line, "\x00")

- name: run-detached
  difference: It makes and starts a container with one run --detach, where the reference has create and then start.
  areas: [reuse, race, leak]
  edits:
    - in: sandbox.create
      old: stderr.said.String()); err != nil {
      new: |
        stderr.said.String()); err != nil {
          for _, unstarted := range strings.Fields(stdout.String()) {
            _ = m.discard(context.WithoutCancel(ctx), unstarted)
          }
    - {in: sandbox.create, new: 'args = slices.Replace(args, 0, 1, "run", "--detach")'}
    - {in: sandbox.wake, new: 'if state == stateCreated && limit == patientLimit { return nil }'}

- name: create-inspect-start
  difference: It inspects what it has created, and then starts it by name.
  areas: [race, leak]
  edits:
    - in: sandbox.wake
      new: |
        if state == stateCreated {
          if made, err := e.inspect(ctx, callLimit, id); err == nil {
            id = strings.TrimPrefix(made[0].Name, "/")
          }
        }

- name: single-inspect
  difference: It inspects and removes orphans one at a time, where the reference has batches, and sweeps before it opens.
  areas: [reaper, race]
  edits:
    - {in: sandbox.inBatches, new: const batchSize = 1}
    - {in: sandbox.connect, new: _ = m.Settle(ctx)}

- name: labels-alone
  difference: It remembers no container between processes, so every open goes by a listing.
  areas: [label, reuse, identity]
  edits:
    - {in: sandbox.lastContainer, new: return ""}

- name: extra-labels
  difference: Its containers have further labels, some of them named like the three.
  areas: [label, reuse, identity]
  edits:
    - in: sandbox.create
      new: args = slices.Insert(args, 1, "-l", "hermes-agent-version=2", "-l", "hermes-task-id.note=any text/at:all", "-l", "org.example.empty=")

- name: probe-containers
  difference: Before each sandbox it runs one container to try the image, and creates and removes another to try the disk limit.
  areas: [reuse, cleanup, container, race, leak]
  edits:
    - in: sandbox.launch
      new: |
        trial := "probe-" + rand.Text()
        if _, err := m.engine.call(ctx, patientLimit, "run", "--rm", "--name", trial, p.cfg.Image, "true"); err != nil {
          _ = m.discard(ctx, trial)
        }
        probe, refusal := m.engine.call(ctx, callLimit, "create", "--storage-opt", "size=1g", p.cfg.Image, "true")
        if m.noQuota.Store(refusal != nil); refusal == nil {
          _ = m.discard(ctx, strings.TrimSpace(probe))
        }

- name: pull-first
  difference: It pulls the image before each create, and gives up if it cannot.
  areas: [label, reuse, leak]
  edits:
    - in: sandbox.launch
      new: |
        if _, err := m.engine.call(ctx, patientLimit, "pull", p.cfg.Image); err != nil {
          return "", fmt.Errorf("pulling the image: %w", err)
        }

- name: microseconds
  difference: It cuts times to microseconds, as Python has to.
  areas: [reaper]
  edits:
    - {in: sandbox.parseTime, new: 'text = regexp.MustCompile(`(\.\d{6})\d+`).ReplaceAllString(text, "$1")'}

- name: shell-at-open
  difference: Its open fails unless a first command prints what it should, and it declares needs_shell.
  areas: [reuse, race, leak]
  edits:
    - {in: adapter.greet, old: 'Transport:', new: 'NeedsShell: true, Transport:'}
    - in: sandbox.attach
      old: m.mu.Lock()
      new: |
        if said, err := m.engine.call(ctx, patientLimit, "exec", s.ContainerID(), "bash", "-c", "echo $((6 * 7))"); said != "42\n" {
          m.close(ctx, s)
          return nil, errors.Join(errors.New("the container's shell does not work"), err)
        }
        m.mu.Lock()

- name: api-client
  difference: It shares no code with the reference, uses the Engine API and no CLI, and tears down in the background.
  main: conformance/internal/mutants/cmd/api-agent
  areas: [label, reuse, cleanup, reaper]
  edition: 0.15.1
  docker: true
