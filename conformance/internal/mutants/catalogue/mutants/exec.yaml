- name: <name>
  bug: <bug>
  each:
    - {name: stderr-lost, bug: What a command writes to stderr is dropped., change: 'p.Command = "exec 2>/dev/null\n" + p.Command', checks: exec.result.output}
    - {name: stdin-lost, bug: A command gets no stdin., change: p.Stdin = nil, checks: exec.result.stdin}
    - {name: stdin-cut, bug: Stdin past 1 MB is dropped., change: 'p.Stdin = p.Stdin[:min(len(p.Stdin), 1<<20)]', checks: exec.large.stdin}
    - {name: directory-forgotten, bug: Every command starts in the home., change: 'p.Command = "cd /root\n" + p.Command', checks: exec.state.directory}
    - {name: unset-forgotten, bug: A variable that a command unsets comes back., change: 'p.Command = "unset() { :; }\n" + p.Command', checks: exec.state.variables}
    - name: command-as-argument
      bug: A command is an argument of bash -c, which the kernel limits to 128 KB.
      change: 'if len(p.Command) > 128<<10 { return protocol.ExecResult{Status: 126, Output: []byte("Argument list too long")}, nil }'
      checks: exec.large.command
  caught-by: [<checks>]
  edits:
    - {in: adapter.exec, new: <change>}

- name: status-is-boolean
  bug: Every failure has the status 1.
  caught-by: [exec.result.status]
  edits:
    - {in: adapter.exec, old: result.Status, new: 'min(result.Status, 1)'}

- name: exit-loses-state
  bug: A shell that a command ends is replaced by one that knows nothing of it.
  caught-by: [exec.state.after-exit, exec.state.directory-after-exit]
  edits:
    - &forgets-directory {in: sandbox.loadDir, new: return p.dir}
    - in: adapter.exec
      new: |
        if strings.HasPrefix(p.Command, "exit") {
          defer a.open(ctx, protocol.OpenParams{Session: p.Session})
          defer a.close(ctx, protocol.CloseParams{Session: p.Session})
        }

- name: directory-not-restored
  bug: Every process starts in the configured directory.
  historic: true
  caught-by: [exec.cwd-across-processes.same-cwd]
  edits: [*forgets-directory]

- name: saved-directory-beats-cwd
  bug: The saved directory is restored even after cwd has been changed.
  caught-by: [exec.cwd-across-processes.changed-cwd]
  edits:
    - {in: sandbox.dirPrefix, new: p.dir = ""}

- name: deleted-directory-is-fatal
  bug: A command does not run if its directory has gone.
  historic: true
  caught-by: [exec.deleted-cwd]
  edits:
    - in: adapter.exec
      new: p.Command = "[ ! -e /tmp/dir ] || cd \"$(</tmp/dir)\" || exit 126\n" + p.Command + "\npwd >/tmp/dir"

- name: timeout-status-137
  bug: A command that timed out has the status of a killed one.
  caught-by: [exec.timeout]
  edits:
    - {in: adapter.exec, old: result.Status, new: 'cmp.Or(map[int]int{124: 137}[result.Status], result.Status)'}

- name: timeout-closes
  bug: A timeout closes the sandbox.
  caught-by: [exec.after-timeout]
  spares: [exec.timeout]
  edits:
    - {in: adapter.exec, old: 'box.Exec(ctx, cmd)', new: 'box.Exec(ctx, cmd); if result.Status == 124 { _ = manager.Close(ctx, task(p.Session)) }'}

- name: timeout-only-asks
  bug: A timeout sends SIGTERM, which a process can ignore.
  caught-by: [exec.timeout-kills]
  edits:
    - {in: internal/shell/kill.bash, old: kill -KILL $found, new: kill -TERM $found; kill -CONT $found}

- name: jobs-end-with-command
  bug: When a command ends, its jobs are killed.
  caught-by: [exec.background]
  edits:
    - {in: adapter.exec, new: 'p.Command = "trap ''kill -KILL $(jobs -p) 2>/dev/null'' EXIT\n" + p.Command'}

- name: commands-take-turns
  bug: An agent runs one command at a time, and the wait counts against the timeout.
  caught-by: [exec.parallel]
  spares: [exec.parallel.while-saving]
  edits:
    - {in: adapter.exec, new: 'deadline := time.Now().Add(time.Duration(cmp.Or(p.TimeoutSeconds, 60)) * time.Second)'}
    - in: adapter.exec
      old: result, err :=
      new: a.mu.Lock(); defer a.mu.Unlock(); cmd.Timeout = max(time.Until(deadline), time.Millisecond); result, err :=

- name: output-cut-at-16mb
  bug: Output past 16 MB is silently dropped.
  caught-by: [exec.large.output]
  edits:
    - {in: adapter.Write, old: p..., new: 'p[:min(len(p), 16<<20-len(*b))]...'}

- name: <name>
  bug: <bug>
  each:
    - name: no-job-table
      bug: Commands run in a subshell, where a job's number stands for the whole process group.
      change: 'p.Command = "kill() { builtin kill 0; }\n" + p.Command'
      checks: exec.as-bash.job-table
    - name: command-in-subshell
      bug: A command runs in a subshell of a bash that outlasts signals, so $$ is not its own.
      change: 'p.Command = "trap : TERM; (" + p.Command + "\n)"'
      checks: exec.as-bash.own-pid
    - name: output-ends-with-command
      bug: Output is read from a file as soon as the command's shell has ended.
      change: 'p.Command = "(" + p.Command + "\n) >/tmp/output 2>&1; s=$?; cat /tmp/output; exit $s"'
      checks: exec.as-bash.late-output
    - name: profile-for-each-command
      bug: Each command's own shell reads the profile, with the command's input and output.
      change: 'p.Command = "[ ! -e /etc/profile ] || . /etc/profile\n" + p.Command'
      checks: exec.path.image exec.start-up-files
  caught-by: [<checks>]
  edits:
    - {in: adapter.exec, new: <change>}

- name: state-in-<place>
  bug: A command's state is saved in a file in <dir>, and a failure to write it is hidden.
  each:
    - {place: shm, dir: /dev/shm, checks: 'exec.state-without-room.shm exec.as-bash.file-limit'}
    - {place: tmp, dir: /tmp, checks: exec.state-without-room.tmp}
  caught-by: [<checks>]
  edits:
    - in: adapter.exec
      new: |
        p.Command = ". <dir>/state 2>/dev/null; " + p.Command +
          "\ns=$?; { export -p; echo cd $PWD; } 2>/dev/null ><dir>/state.$$ && mv <dir>/state.$$ <dir>/state; exit $s"

- name: profile-unread
  bug: No profile is read.
  caught-by: [exec.path.profile, exec.path.strict-profile]
  spares: [exec.path.image]
  edits:
    - {in: internal/shell.startUp, new: return nil}

- name: timeout-kills-as-root
  bug: A timeout sends its signals as the container's root, who may not signal another user's processes.
  caught-by: [exec.timeout-kills-other-user]
  edits:
    - {in: internal/shell.aside, new: user = ""}

- name: stdin-as-text
  bug: Stdin is taken for UTF-8, and other bytes are replaced.
  historic: true
  caught-by: [exec.binary-stdin]
  spares: [exec.result.stdin]
  edits:
    - {in: adapter.exec, new: 'p.Stdin = bytes.ToValidUTF8(p.Stdin, []byte("?"))'}

- name: sessions-share-directory
  bug: The directory belongs to the sandbox, so one session's cd moves the others.
  historic: true
  caught-by: [exec.session-cwd.first-command, exec.session-cwd.kept]
  holds-up: [exec.session-cwd.after-timeout]
  edits:
    - {in: sandbox.Sandbox.Exec, new: cmd.Session = ""}

- name: timeout-loses-directory
  bug: After a timeout a session has the sandbox's directory in place of its own.
  historic: true
  caught-by: [exec.session-cwd.after-timeout]
  spares: [exec.session-cwd.kept]
  edits:
    - in: internal/shell.Pool.Run
      old: if err == nil {
      new: |
        if errors.Is(err, ErrTimeout) {
          p.save(cmd.Session, before, ending{dir: p.snapshot("").dir, exports: before.exports})
        }
        if err == nil {

- name: function-heads-filtered
  bug: The profile's private functions are filtered out by their first line, which leaves their bodies to run.
  historic: true
  caught-by: [exec.profile-functions]
  edits:
    - in: adapter.exec
      new: p.Command = "eval \"$(bash -lc 'declare -f' | grep -v '^_[^_]')\"\n" + p.Command

- name: state-rewritten-in-place
  bug: The variables are saved over the file that other commands read them from, with the command's umask.
  historic: true
  caught-by: [exec.parallel.while-saving, secret.state-private.forwarded, secret.state-private.exported, secret.state-private.loose-umask]
  spares: [exec.state.variables]
  edits:
    - in: adapter.exec
      new: |
        p.Command = "[ ! -e /tmp/state ] || { unset $(compgen -e); . /tmp/state; }\n" + p.Command + "\ns=$?; export -p >/tmp/state; (exit $s)"

- name: private-umask-for-commands
  bug: The umask that protects the saved state is set before the command.
  caught-by: [secret.state-private.own-umask]
  edits:
    - {in: adapter.exec, new: 'p.Command = "umask 077\n" + p.Command'}
