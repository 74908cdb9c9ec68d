- name: values-as-arguments
  bug: Forwarded values go to docker exec as --env NAME=VALUE.
  historic: true
  caught-by: [secret.arguments]
  edits:
    - in: sandbox/sandbox.go
      old: return s.manager.engine.Run(ctx, args,
      new: |-
        variables, _ := forwarded(s.plan.cfg, nil)
        for name, value := range variables {
          args = slices.Insert(args, 1, "--env", name+"="+value)
        }
        return s.manager.engine.Run(ctx, args,

- name: state-stays-in-file
  bug: The shell's saved variables stay in a file in the container.
  historic: true
  caught-by: [secret.at-rest]
  edits:
    - in: internal/shell/driver.bash
      old: rm -f "$__hs_file";
      new: ''
    - in: internal/shell/driver.bash
      old: '$dir"; : >"$__hs_file";'
      new: $dir";
