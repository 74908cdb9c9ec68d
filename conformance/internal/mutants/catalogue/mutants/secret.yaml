- name: values-as-arguments
  bug: Forwarded values go to docker exec as --env NAME=VALUE.
  historic: true
  caught-by: [secret.arguments]
  edits:
    - in: sandbox.processRunner.Run
      new: |
        cfg, _ := config.Load(config.Options{})
        for _, name := range cfg.ForwardEnv {
          if args[0] == "exec" {
            args = slices.Insert(args, 1, "--env", name+"="+os.Getenv(name))
          }
        }

- name: state-stays-in-file
  bug: The shell's variables are saved in a file in the container, which stays.
  historic: true
  caught-by: [secret.at-rest]
  edits:
    - {in: adapter.exec, new: 'p.Command = "export -p >>/tmp/state\n" + p.Command'}

- name: error-quotes-create
  bug: The error of a failed create quotes its command line.
  historic: true
  caught-by: [secret.error-redacted.open, secret.error-redacted.redaction-off]
  edits:
    - {in: sandbox.create, old: 'stderr.said.String()); err', new: 'stderr.said.String()+fmt.Sprint(args)); err'}

- name: error-quotes-variables
  bug: The error of a failed command lists its variables.
  caught-by: [secret.error-redacted.command]
  edits:
    - {in: adapter.exec, old: 'box.Exec(ctx, cmd)', new: 'box.Exec(ctx, cmd); if err != nil { err = fmt.Errorf("%w, with %v", err, a.cfg.Env) }'}
