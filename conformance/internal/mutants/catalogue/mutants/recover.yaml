- name: gone-is-not-replaced
  bug: A container that has been removed is replaced in opt-out mode only.
  caught-by: [recover.gone.removed]
  edits:
    - in: sandbox/mend.go
      old: 'case errors.Is(err, errGone):'
      new: 'case errors.Is(err, errGone) && s.plan.optOut:'

- name: retry-by-output
  bug: A failed command is run again if its output sounds like the daemon's.
  caught-by: [recover.no-rerun.misleading-output]
  edits:
    - in: sandbox/exec.go
      old: status, err := s.shells.Run(ctx, shell.Command(cmd)) if errors.As(err, &notRun) {
      new: |
        var said strings.Builder
        cmd.Stdout = io.MultiWriter(cmd.Stdout, &said)
        status, err := s.shells.Run(ctx, shell.Command(cmd))
        if errors.As(err, &notRun) || status != 0 && strings.Contains(said.String(), "is not running") {

- name: retry-after-death
  bug: A command is run again if its container died under it.
  caught-by: [recover.no-rerun.container-dies]
  edits:
    - in: sandbox/exec.go
      old: if errors.As(err, &notRun) { if err = s.mend(ctx)
      new: if errors.As(err, &notRun) || errors.Is(err, shell.ErrLost) || status == 137 { if err = s.mend(ctx)
