- name: stderr-lost
  bug: What a command writes to stderr is dropped.
  caught-by: [exec.result.output]
  edits:
    - in: internal/shell/script.go
      old: exec 2>&1
      new: exec 2>/dev/null

- name: status-is-boolean
  bug: Every failure has the status 1.
  caught-by: [exec.result.status]
  edits:
    - in: sandbox/exec.go
      old: 'Result{Status: status}'
      new: 'Result{Status: min(status, 1)}'

- name: directory-unquoted
  bug: The saved directory is entered without quotes.
  caught-by: [exec.state.directory]
  edits:
    - in: internal/shell/driver.bash
      old: cd -- "$1"
      new: cd -- $1

- name: directory-not-restored
  bug: Every process starts in the configured directory.
  historic: true
  caught-by: [exec.cwd-across-processes.same-cwd]
  edits:
    - in: sandbox/sandbox.go
      old: p.loadDir(container)
      new: p.dir

- name: deleted-directory-is-fatal
  bug: A command does not run if its directory has gone.
  historic: true
  caught-by: [exec.deleted-cwd]
  edits:
    - in: internal/shell/driver.bash
      old: '|| cd -- "$2" || cd /;'
      new: '|| exit 126;'

- name: timeout-status-137
  bug: A command that timed out has the status of a killed one.
  caught-by: [exec.timeout]
  edits:
    - in: sandbox/exec.go
      old: timeoutStatus = 124
      new: timeoutStatus = 137

- name: timeout-only-asks
  bug: A timeout sends SIGTERM, which a process can ignore.
  caught-by: [exec.timeout-kills]
  edits:
    - in: internal/shell/kill.bash
      old: kill -KILL $found;
      new: kill -TERM $found; kill -CONT $found;

- name: jobs-end-with-command
  bug: When a command ends, its process group is killed.
  caught-by: [exec.background]
  edits:
    - in: internal/shell/driver.bash
      old: __hs_status=$?;
      new: __hs_status=$?; kill -KILL -- "-$!";

- name: commands-take-turns
  bug: A sandbox runs one command at a time, and the wait counts against the timeout.
  caught-by: [exec.parallel]
  edits:
    - in: sandbox/sandbox.go
      old: nudging sync.Mutex
      new: nudging, turn sync.Mutex
    - in: sandbox/exec.go
      old: var notRun *shell.StartError
      new: |
        deadline := time.Now().Add(cmd.Timeout)
        s.turn.Lock()
        defer s.turn.Unlock()
        cmd.Timeout = max(time.Until(deadline), time.Millisecond)
        var notRun *shell.StartError

- name: output-cut-at-16mb
  bug: Output past 16 MB is silently dropped.
  caught-by: [exec.large.output]
  edits:
    - in: adapter/session.go
      old: '*b = append(*b, p...)'
      new: '*b = append(*b, p[:min(len(p), 16<<20-len(*b))]...)'
