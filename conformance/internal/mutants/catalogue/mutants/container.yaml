- name: <name>
  bug: The container <words>.
  each:
    - {name: extra-capability, words: gets NET_RAW too, flags: '"--cap-add=NET_RAW"', checks: container.hardening}
    - {name: privileged, words: is privileged, flags: '"--privileged"', checks: container.hardening}
    - {name: restart-policy, words: has a restart policy, flags: '"--restart=unless-stopped"', checks: container.no-restart}
    - {name: auto-removal, words: is removed when it stops, flags: '"--rm"', checks: container.no-restart}
    - {name: host-user-keeps-setuid, words: gets SETUID even as the host's user, flags: '"--cap-add=SETUID"', checks: container.host-user-capabilities}
  caught-by: [<checks>]
  edits:
    - {in: sandbox.create, new: 'args = slices.Insert(args, 1, <flags>)'}

- name: no-init
  bug: The container has no init process.
  caught-by: [container.hardening]
  edits:
    - {in: sandbox.create, new: 'args = slices.DeleteFunc(args, func(arg string) bool { return arg == "--init" })'}

- name: <name>
  bug: <bug>
  each:
    - {name: whole-cores, bug: The CPU limit is rounded up to whole cores., change: cfg.CPU = math.Ceil(cfg.CPU), checks: container.limits.cpu}
    - {name: zero-cpu-is-unset, bug: A CPU limit of 0 means the default., change: 'cfg.CPU = cmp.Or(cfg.CPU, 1)', checks: container.limits.no-cpu}
    - {name: zero-memory-is-unset, bug: A memory limit of 0 means the default., change: 'cfg.MemoryMB = cmp.Or(cfg.MemoryMB, 5120)', checks: container.limits.no-memory}
    - {name: zero-disk-is-unset, bug: A disk limit of 0 means the default., change: 'cfg.DiskMB = cmp.Or(cfg.DiskMB, 51200)', checks: container.limits.no-disk}
    - {name: zero-shm-is-unset, bug: An empty size of /dev/shm means the default., change: 'cfg.ShmSize = cmp.Or(cfg.ShmSize, "1g")', checks: container.shm.zero container.shm.empty}
    - {name: network-ignored, bug: docker_network is read but not applied., change: cfg.NoNetwork = false, checks: container.network}
    - {name: always-bound, bug: The workspace is a host folder even with container_persistent off., change: cfg.ContainerPersistent = true, checks: container.workspace.tmpfs}
    - {name: first-volume-only, bug: Only the first volume is mounted., change: 'cfg.Volumes = cfg.Volumes[:min(len(cfg.Volumes), 1)]', checks: container.volumes.writable container.volumes.read-only}
    - {name: launch-folder-unasked, bug: The launch folder is mounted without being asked for., change: cfg.MountCwd = true, checks: container.mount-cwd.not-asked}
  caught-by: [<checks>]
  edits:
    - {in: sandbox.newPlan, new: <change>}

- name: <name>-dropped
  bug: <words> is not applied.
  each:
    - {name: cpu, words: The CPU limit, change: cfg.CPU = 0, checks: container.limits.cpu, blind: container.limits.no-cpu}
    - {name: memory, words: The memory limit, change: cfg.MemoryMB = 0, checks: container.limits.memory, blind: container.limits.no-memory}
    - {name: disk, words: The disk limit, change: cfg.DiskMB = 0, checks: container.limits.disk, blind: container.limits.no-disk}
    - {name: shm, words: The size of /dev/shm, change: cfg.ShmSize = "", checks: container.shm.size, blind: container.shm.zero container.shm.empty}
    - {name: host-user, words: The host's user, change: cfg.RunAsHostUser = false, checks: container.host-user, blind: container.host-user-capabilities container.user-*.host.* reuse.never-silent.host-user}
    - {name: launch-folder, words: The launch folder, change: launchDir = "", checks: container.mount-cwd.launch-folder, blind: container.mount-cwd.not-asked}
    - {name: extra-args, words: The key docker_extra_args, change: cfg.ExtraArgs = nil, checks: container.extra-args,
       blind: reuse.extra-args reuse.never-silent.*-argument container.extra-args-replace container.shm.extra-args*}
    - {name: volumes, words: The key docker_volumes, change: cfg.Volumes = nil, checks: container.volumes,
       blind: container.workspace.beside-volume reuse.drift-warning.mount}
    - {name: mount-cwd, words: The key docker_mount_cwd_to_workspace, change: cfg.MountCwd = false, checks: container.mount-cwd.cwd, blind: session.own-workspace.attached}
  caught-by: [<checks>]
  holds-up: [<blind>]
  edits:
    - {in: sandbox.newPlan, new: <change>}

- name: decimal-megabytes
  bug: A megabyte is a million bytes.
  caught-by: [container.limits.memory, container.limits.disk]
  edits:
    - {in: sandbox.megabytes, new: return strconv.Itoa(n * 1e6)}

- name: quota-is-required
  bug: An engine that refuses the disk limit gives no sandbox.
  caught-by: [container.limits.disk-on-any-engine]
  edits:
    - {in: sandbox.refusesQuota, new: return false}

- name: tasks-share-folders
  bug: The host folders do not depend on the task.
  caught-by: [container.workspace.bound]
  edits:
    - {in: sandbox.folder, new: return "shared"}

- name: read-only-dropped
  bug: A volume loses its :ro.
  caught-by: [container.volumes.read-only]
  spares: [container.volumes]
  edits:
    - {in: sandbox.mount.args, new: 'm.options = strings.TrimSuffix(m.options, "ro")'}

- name: starts-in-host-path
  bug: With cwd mounted, commands start in the host's path and not in /workspace.
  caught-by: [container.mount-cwd.cwd]
  edits:
    - {in: sandbox.placeCwd, old: p.dir = workspaceDir, new: ''}

- name: host-group-wrong
  bug: The container runs with the caller's uid, but the group of users.
  caught-by: [container.host-user]
  edits:
    - {in: sandbox, old: os.Getgid(), new: '100'}

- name: extra-args-first
  bug: The extra arguments come first, so the defaults override them.
  caught-by: [container.extra-args.override, container.shm.extra-args*]
  edits:
    - {in: sandbox, old: 'append(args, p.cfg.ExtraArgs...)', new: 'slices.Insert(args, 1, p.cfg.ExtraArgs...)'}

- name: env-dropped
  bug: The key docker_env is not applied.
  caught-by: [container.env]
  holds-up: [secret.error-redacted.open, secret.error-redacted.redaction-off, secret.error-redacted.command]
  edits:
    - {in: sandbox.newPlan, new: cfg.Env = nil}
    - {in: sandbox, old: 'maps.Copy(variables, cfg.Env)', new: 'maps.Copy(variables, map[string]string{})'}

- name: values-expanded
  bug: A $NAME in the value of a variable is expanded on its way to the commands.
  caught-by: [container.env, container.forward-env.environment]
  edits:
    - {in: sandbox.Sandbox.forward, new: 'for name, value := range variables { variables[name] = os.ExpandEnv(value) }'}

- name: dotenv-not-forwarded
  bug: A forwarded name is looked up in the environment alone.
  caught-by: [container.forward-env.dotenv]
  edits:
    - {in: config.LookupEnv, new: return os.LookupEnv(name)}

- name: dotenv-beats-environment
  bug: A forwarded name that both have gets its value from .env.
  historic: true
  caught-by: [container.forward-env.both.*]
  edits:
    - {in: config.dotenvFile.lookup, new: 'if saved, ok := f.last[name]; ok { return saved.value, true }'}

- name: skill-names-dropped
  bug: The names that a skill registers are not forwarded.
  caught-by: [container.skill-env]
  edits:
    - {in: sandbox.Open, new: forward = nil}

- name: binary-must-be-<kind>
  bug: HERMES_DOCKER_BINARY is ignored unless it is a <kind>.
  historic: true
  each: [{kind: path, other: bare-name, absolute: true}, {kind: bare-name, other: path, absolute: false}]
  caught-by: [container.binary.<other>]
  edits:
    - {in: sandbox.findCLI, old: chosen != "", new: chosen != "" && filepath.IsAbs(chosen) == <absolute>}

- name: binary-ignored
  bug: HERMES_DOCKER_BINARY is not read.
  caught-by: [container.binary.path]
  holds-up: [reaper.podman]
  edits:
    - {in: sandbox.findCLI, new: 'lookupEnv = func(string) (string, bool) { return "", false }'}

- name: podman-first
  bug: podman is preferred to docker.
  caught-by: [container.binary.docker-first]
  edits:
    - {in: sandbox.findCLI, old: '"docker", "podman"', new: '"podman", "docker"'}

- name: no-podman
  bug: Without docker on PATH, podman is not tried.
  caught-by: [container.binary.then-podman]
  edits:
    - {in: sandbox.findCLI, old: range candidates, new: 'range candidates[:1]'}

- name: no-daemon-unreported
  bug: The open succeeds although no daemon answers.
  caught-by: [container.no-daemon]
  edits:
    - {in: adapter.open, old: 'p.Forward...)', new: 'p.Forward...); if errors.Is(err, sandbox.ErrNoDaemon) { return protocol.OpenResult{}, nil }'}

- name: empty-variable-hides-dotenv
  bug: A forwarded name that is exported empty hides its value in .env.
  historic: true
  caught-by: [container.forward-empty]
  edits:
    - {in: config.dotenvFile.lookup, new: 'if exported, ok := f.env[name]; ok { return exported, true }'}

- name: <name>
  bug: <bug>
  each:
    - {name: folders-stay-roots, bug: The task's folders are not opened to the image's user., in: share, change: return nil,
       checks: container.user-writes.image.*.bound, blind: container.user-keeps.image.*}
    - {name: mounts-read-only, bug: Every mount is read-only., in: mount.args, change: m.options = "ro",
       checks: container.user-writes, blind: container.user-keeps}
  caught-by: [<checks>]
  holds-up: [<blind>]
  edits:
    - {in: sandbox.<in>, new: <change>}

- name: <name>
  bug: <bug>
  each:
    - {name: home-in-tmp, bug: The home is /tmp so that any user can write there., in: settingArgs, old: '"HOME="+homeDir', new: '"HOME=/tmp"',
       checks: container.user-keeps.*.home}
    - {name: folders-are-tmpfs, bug: Permissions on the host are dodged with tmpfs., in: newPlan, old: cfg.ContainerPersistent, new: 'false',
       checks: container.user-keeps}
    - {name: tmp-noexec, bug: /tmp keeps the engine's noexec., in: newPlan, old: '"rw,exec,nosuid,size=512m"', new: '"rw,nosuid,size=512m"',
       checks: container.tmp-runs}
    - {name: entrypoint-kept, bug: An entrypoint that ends is never left out., in: launch, old: q.noEntrypoint ||, new: true ||,
       checks: container.entrypoint}
    - {name: life-in-a-file, bug: An opt-out container ends if a file in /tmp has gone., in: createArgs, old: awaitTether,
       new: '": >/tmp/.alive; sleep 30; test -e /tmp/.alive && exec sleep infinity"', checks: container.emptied-tmp}
  caught-by: [<checks>]
  edits:
    - {in: sandbox.<in>, old: <old>, new: <new>}

- name: <name>
  bug: <bug>
  each:
    - {name: silent-disk, bug: A disk limit that the engine refuses is dropped in silence., in: sandbox.choosesDisk, change: return false,
       checks: container.ignored-limit}
    - {name: mounted-twice, bug: A default mount stays beside one in docker_extra_args., in: sandbox.overrides.mounts, change: return false,
       checks: container.extra-args-replace.workspace container.extra-args-replace.tmp}
    - {name: dropped-and-added, bug: A capability that docker_extra_args drop is still added., in: sandbox.drops, change: return false,
       checks: container.extra-args-replace.capability}
    - {name: tilde-is-the-hosts, bug: The ~ of cwd is always the host's home., in: config.workPath, change: return c.hostPath(s),
       checks: container.tilde-cwd}
  caught-by: [<checks>]
  edits:
    - {in: <in>, new: <change>}

- name: <name>
  bug: <bug>
  each:
    - {name: scratch-unbounded, bug: The scratch folders have no size., change: 'm.options, _, _ = strings.Cut(m.options, ",size=")', checks: container.scratch.*.size}
    - {name: scratch-suid, bug: The scratch folders honour setuid bits., change: 'm.options = strings.Replace(m.options, "nosuid", "suid", 1)',
       checks: container.scratch.*.options}
    - {name: scratch-exec, bug: Programs run from every scratch folder., change: 'm.options = strings.Replace(m.options, "noexec", "exec", 1)',
       checks: container.scratch.var-tmp.options container.scratch.run.options container.own-init.other container.own-init.uninspectable}
    - {name: own-init-noexec, bug: /run is noexec for an image with its own init too., change: 'if m.target == "/run" { m.options += ",noexec" }',
       checks: container.own-init.*.run container.own-init.starts}
  caught-by: [<checks>]
  edits:
    - {in: sandbox.mount.args, new: <change>}

- name: <name>
  bug: <bug>
  each:
    - {name: second-init, bug: An image's own init is not recognized., answer: 'false', checks: container.own-init.short.* container.own-init.long.* container.own-init.starts}
    - {name: every-image-has-init, bug: Every image is taken to have an init., answer: 'true', checks: container.own-init.other container.own-init.uninspectable}
  caught-by: [<checks>]
  edits:
    - {in: sandbox.hasOwnInit, new: return <answer>}

- name: limits-are-required
  bug: A host without cgroup controllers gives no sandbox.
  historic: true
  caught-by: [container.limits-unavailable.all, container.limits-unavailable.cpu, container.limits-unavailable.memory, container.limits-unavailable.pids]
  holds-up: [container.limits-unavailable.warning]
  edits:
    - {in: sandbox.lacksCgroups, new: return false}

- name: limits-dropped-in-silence
  bug: Limits that the host lacks are dropped without a word.
  caught-by: [container.limits-unavailable.warning]
  edits:
    - {in: sandbox.review, new: return nil}

- name: probe-stays
  bug: A container that tries the engine out is never removed.
  caught-by: [container.limits-unavailable.no-leftover*]
  edits:
    - {in: sandbox.launch, new: '_, _ = m.engine.call(ctx, callLimit, "create", p.cfg.Image, "true")'}

- name: session-folder-is-workdir
  bug: The folder attached to a session is the container's working directory.
  historic: true
  caught-by: [container.host-cwd, session.starts-in-workspace]
  edits:
    - {in: sandbox.placeCwd, new: 'if folder := attached; folder != "" { defer func() { p.dir = path.Join("/", folder) }() }'}

- name: launch-folder-is-required
  bug: With mount-cwd on, the open fails if the launch folder has gone.
  historic: true
  caught-by: [container.deleted-launch-folder]
  edits:
    - {in: sandbox.placeCwd, new: 'if _, err := os.Getwd(); err != nil { return err }'}

- name: outage-is-remembered
  bug: A process that once found no daemon never tries again.
  caught-by: [container.degraded.recovers]
  edits:
    - in: sandbox.Manager.connect
      new: |
        if _, err := m.lookup(ctx, p.identity); errors.Is(err, ErrNoDaemon) {
          m.badEdition = err
        }

- name: passthrough-ignored
  bug: The names in env_passthrough are not forwarded.
  caught-by: [container.passthrough]
  edits:
    - {in: sandbox.Open, old: cfg.Passthrough, new: nil}

- name: <name>
  bug: <bug>
  each:
    - {name: volume-hides-workspace, bug: A volume below /workspace leaves that without its host folder., test: 'strings.Contains(strings.Join(p.cfg.Volumes, " "), ":"+m.target+"/")',
       checks: container.workspace.beside-volume}
    - {name: workspace-beats-volume, bug: A volume at /workspace loses to the task's own folder., test: m.verbatim && m.target == workspaceDir,
       checks: container.volumes.workspace}
  caught-by: [<checks>]
  edits:
    - {in: sandbox.plan.add, new: 'if <test> { return false }'}
