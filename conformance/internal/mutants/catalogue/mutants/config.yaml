- name: default-<key>
  bug: The default of <key> is <value>.
  each:
    - {key: docker_image, value: 'debian:stable'}
    - {key: docker_extra_args, value: '["--add-host", "host.docker.internal:127.0.0.1"]'}
    - {key: docker_run_as_host_user, value: true}
    - {key: cwd, value: /workspace}
    - {key: docker_volumes, value: '["~:/host"]'}
    - {key: docker_mount_cwd_to_workspace, value: true}
    - {key: sandbox_dir, value: ~/sandboxes}
    - {key: container_persistent, value: false}
    - {key: container_cpu, value: 2}
    - {key: container_memory, value: 5000}
    - {key: container_disk, value: 50000}
    - {key: docker_shm_size, value: 512m}
    - {key: docker_network, value: false}
    - {key: docker_persist_across_processes, value: false}
    - {key: docker_orphan_reaper, value: false}
    - {key: lifetime_seconds, value: 600}
    - {key: timeout, value: 60}
  caught-by: [config.defaults.<key>.*]
  edits:
    - {in: config.take, new: 'if k.name == "<key>" { candidates = append(candidates, candidate{raw: `<value>`}) }'}

- name: default-docker_env
  bug: Without docker_env, commands get the agent's own variables.
  caught-by: [config.defaults.docker_env.*]
  edits:
    - in: config.take
      new: |
        inherited := map[string]any{}
        for name, value := range environment(nil) {
          if name != "PATH" && name != "HOME" {
            inherited[name] = value
          }
        }
        if k.name == "docker_env" {
          candidates = append(candidates, candidate{raw: inherited})
        }

- name: default-docker_forward_env
  bug: Without docker_forward_env, every variable is forwarded.
  caught-by: [config.defaults.docker_forward_env.*]
  docker: true
  edits:
    - in: config.take
      new: |
        var all []any
        for name := range environment(nil) {
          if name != "PATH" && name != "HOME" && name != "TMPDIR" {
            all = append(all, name)
          }
        }
        if k.name == "docker_forward_env" {
          candidates = append(candidates, candidate{raw: all})
        }

- name: variable-lacks-<key>
  bug: The variable of <key> is not read.
  each: &keys
    - key: docker_env
    - key: docker_forward_env
    - key: docker_extra_args
    - key: docker_run_as_host_user
    - key: docker_volumes
    - key: docker_mount_cwd_to_workspace
    - key: sandbox_dir
    - key: container_persistent
    - key: container_cpu
    - key: container_memory
    - key: container_disk
    - key: docker_shm_size
    - key: docker_network
    - key: docker_persist_across_processes
    - key: docker_orphan_reaper
    - key: lifetime_seconds
    - key: timeout
  caught-by: [config.env.<key>.*]
  edits:
    - {in: config.fromEnvironment, new: 'if k.name == "<key>" { return candidate{} }'}

- name: bridge-lacks-<key>
  bug: The key <key> is not carried over from config.yaml.
  historic: true
  each: *keys
  caught-by: [config.bridge.<key>.*]
  edits:
    - {in: config.yamlFile.find, new: 'if k.name == "<key>" { return candidate{} }'}

- name: set-loses-<key>
  bug: config set accepts <key>, and writes nothing.
  each: *keys
  caught-by: [config.set.<key>, config.set-mirror.<key>]
  edits:
    - {in: config.write, new: 'if k.name == "<key>" { return nil }'}

# Without an image no sandbox opens, and the CLI may ignore TERMINAL_CWD, so these two are damaged rather than dropped.
- name: <source>-cuts-<key>
  bug: <key> loses what follows its last <sign> when it comes from <words>.
  each:
    - {key: docker_image, sign: '-', source: variable, words: its variable, from: Variable, checks: config.env.docker_image.*}
    - {key: docker_image, sign: '-', source: file, words: a file, from: File, checks: config.bridge.docker_image.*}
    - {key: cwd, sign: /, source: variable, words: its variable, from: Variable, checks: config.env.cwd.*}
    - {key: cwd, sign: /, source: file, words: a file, from: File, checks: config.bridge.cwd.*}
  caught-by: [<checks>]
  edits:
    - in: config.take
      new: |
        for i, found := range candidates {
          if text, ok := found.raw.(string); ok && k.name == "<key>" && found.source.<from> != "" {
            candidates[i].raw = regexp.MustCompile(`<sign>[a-z]+$`).ReplaceAllString(text, "")
          }
        }

- name: set-loses-docker_image
  bug: config set accepts docker_image, and writes nothing.
  caught-by: [config.set.docker_image, config.set-mirror.docker_image]
  edits:
    - {in: config.write, new: 'if k.name == "docker_image" { return nil }'}

- name: set-loses-cwd
  bug: config set accepts cwd, and writes nothing.
  caught-by: [config.set.cwd]
  edits:
    - {in: config.write, new: 'if k.name == "cwd" { return nil }'}

- name: bridge-lacks-memory
  bug: container_memory is not carried over from config.yaml, which the checks that presume it must not take for their own bug.
  caught-by: [config.bridge.container_memory.cli]
  holds-up: [config.yaml-wins.cli]
  edits:
    - {in: config.yamlFile.find, new: 'if k.name == "container_memory" { return candidate{} }'}

- name: only-<entry>-lacks-key
  bug: The <entry> alone does not carry docker_env over from config.yaml.
  historic: true
  each: [{entry: cli, gateway: false, other: gateway}, {entry: gateway, gateway: true, other: cli}]
  caught-by: [config.bridge.docker_env.<entry>*]
  spares: [config.bridge.docker_env.<other>*]
  edits:
    - in: adapter.load
      old: a.cfg = cfg
      new: |
        if s, _ := cfg.Get("docker_env"); a.gateway == <gateway> && s.Source.File != "" {
          cfg.Env = nil
        }
        a.cfg = cfg

- name: <tool>-tool-lacks-key
  bug: When the <tool> tool opens the sandbox, docker_orphan_reaper has its default.
  historic: true
  each: [{tool: file}, {tool: code}]
  caught-by: [config.bridge.docker_orphan_reaper.*.<tool>]
  spares: [config.bridge.docker_orphan_reaper.*]
  edits:
    - in: adapter.open
      new: |
        if manager, cfg, err := a.loaded(); err == nil && p.Tool == "<tool>" {
          cfg.OrphanReaper = true
          manager.Reconfigure(cfg)
        }

- name: set-drops-other-keys
  bug: config set writes a config.yaml with nothing but its own key.
  caught-by: [config.set-keeps-others]
  edits:
    - {in: config.editedYAML, new: 'return section + ":\n  " + k.name + ": " + asJSON(value) + "\n", nil'}

- name: set-quotes-numbers
  bug: config set turns the numbers under other keys into text.
  caught-by: [config.set-keeps-others.docker_image]
  edits:
    - {in: config.replace, new: 'text = regexp.MustCompile(`(?m)- (\d+)$`).ReplaceAllString(text, `- "$1"`)'}

- name: mirror-lacks-key
  bug: config set does not mirror docker_orphan_reaper to .env.
  caught-by: [config.set-mirror.docker_orphan_reaper]
  spares: [config.set.docker_orphan_reaper]
  edits:
    - {in: config.write, new: k.unmirrored = k.name == "docker_orphan_reaper"}

- name: booleans-<name>
  bug: A boolean is ignored if it is <words>.
  each:
    - {name: words, words: true or false, pattern: '^(true|false)$', checks: config.booleans.true config.booleans.false}
    - {name: digits, words: 1 or 0, pattern: '^[01]$', checks: 'config.booleans.[01]'}
    - {name: yes-no, words: yes or no, pattern: '^(yes|no)$', checks: config.booleans.yes config.booleans.no}
    - {name: on-off, words: on or off, pattern: '^(on|off)$', checks: config.bad-value.on config.bad-value.off}
    - {name: capitals, words: not in lower case, pattern: '[A-Z]', checks: config.booleans.*-in-capitals}
    - {name: padded, words: padded, pattern: '^ ', checks: config.bad-value.padded}
  caught-by: [<checks>]
  edits:
    - {in: config.isUnset, new: 'if k.field.kind == "boolean" && regexp.MustCompile(`<pattern>`).MatchString(fmt.Sprint(raw)) { return true }'}

- name: reaper-switch-with-<storage>-<mode>
  bug: docker_orphan_reaper is read the wrong way round in <mode> mode with a <storage> workspace.
  each:
    - {storage: bound, bound: true, mode: persist, persist: true}
    - {storage: bound, bound: true, mode: opt-out, persist: false}
    - {storage: tmpfs, bound: false, mode: persist, persist: true}
    - {storage: tmpfs, bound: false, mode: opt-out, persist: false}
  caught-by: [config.independent.<storage>.<mode>.*]
  edits:
    - in: sandbox.sweepOnce
      new: cfg.OrphanReaper = cfg.OrphanReaper != (cfg.ContainerPersistent == <bound> && cfg.PersistAcrossProcesses == <persist>)

- name: typo-means-false
  bug: A mistyped boolean is silently false.
  historic: true
  caught-by: [config.bad-value.*_*]
  edits:
    - {in: config.boolean, old: 'fmt.Errorf("%s is not a boolean; write true or false", quote(s))', new: nil}

- name: section-hides-variables
  bug: Once config.yaml has a terminal section, the limits that it lacks get their defaults, whatever the variables say.
  caught-by: [config.partial-section, config.no-launcher.keeps-variable]
  edits:
    - in: config.Load
      old: c := defaults(home, profile)
      new: |
        c := defaults(home, profile)
        if strings.Contains(yml.text, "terminal:") {
          maps.DeleteFunc(env, func(name, _ string) bool { return strings.HasPrefix(name, "TERMINAL_CONTAINER_") })
        }

- name: dotenv-beats-yaml
  bug: A value in .env beats the one in config.yaml.
  caught-by: [config.yaml-wins.cli, config.yaml-wins.gateway, config.yaml-wins.tui]
  edits:
    - {in: config.take, new: slices.Reverse(candidates)}

- name: turn-reloads-dotenv
  bug: The gateway's per-turn reload copies .env over the settings.
  historic: true
  caught-by: [config.yaml-wins.*-turn]
  spares: [config.yaml-wins]
  edits:
    - in: adapter.turn
      new: |
        a.edition = "" // In which the environment beats config.yaml.
        text, _ := os.ReadFile(a.cfg.Home + "/.env")
        for _, line := range strings.Fields(string(text)) {
          name, value, _ := strings.Cut(line, "=")
          _ = os.Setenv(name, value)
        }

- name: limits-need-launcher
  bug: The memory limit in config.yaml applies only if the process came through an entry point.
  historic: true
  caught-by: [config.no-launcher.file]
  edits:
    - in: adapter.loaded
      old: a.load()
      new: |-
        func() error {
          err := a.load()
          if s, _ := a.cfg.Get("container_memory"); err == nil && s.Source.File != "" {
            a.cfg.MemoryMB = config.Default().MemoryMB
            a.manager.Reconfigure(a.cfg)
          }
          return err
        }()

- name: variable-beats-yaml
  bug: A stale variable beats config.yaml.
  historic: true
  caught-by: [config.no-launcher.beats-variable]
  edits:
    - {in: config.Load, old: followed.YAMLWins, new: false && followed.YAMLWins}

- name: set-overwrites-unreadable
  bug: config set takes a config.yaml that it cannot read or parse for an empty one.
  historic: true
  caught-by: [config.set-keeps-file]
  edits:
    - in: config.readYAML
      new: |
        if text, err := os.ReadFile(path); err != nil || yaml.Unmarshal(text, new(any)) != nil {
          return parseConfig(textFile{path: path})
        }

- name: dotenv-skipped-for-<case>
  bug: A .env is skipped if <flaw>.
  each:
    - {case: export, of: syntax, flaw: a line begins with export, when: 'strings.HasPrefix(text, "export ")'}
    - {case: byte-order-mark, of: syntax, flaw: it has a UTF-8 byte-order mark, when: 'strings.HasPrefix(text, "\uFEFF")'}
    - {case: utf-16, of: syntax, flaw: it is in UTF-16, when: 'strings.HasPrefix(text, "\xff\xfe")'}
    - {case: last-backslash, of: values, flaw: a backslash stands before a closing quote, when: 'strings.Contains(text, "\\\x27\n")'}
    - {case: stray-byte, of: values, flaw: a byte is not UTF-8, when: 'strings.Contains(text, "\xe9")'}
  caught-by: [config.dotenv-<of>.<case>]
  edits:
    - in: config.readDotenv
      new: |
        saved, _ := os.ReadFile(path)
        if text := string(saved); <when> {
          path += ".none"
        }

- name: dotenv-splits-values
  bug: A known NAME= inside a value of .env begins a new assignment.
  historic: true
  caught-by: [config.dotenv-syntax.name-in-value, config.dotenv-syntax.opaque]
  edits:
    - {in: config.parseStatement, new: 'if at := strings.LastIndex(text, "OPEN"); at > 0 { text = text[:at] }'}

- name: dotenv-repaired
  bug: Reading .env rewrites it, with a new line for a known NAME= inside a value.
  historic: true
  caught-by: [config.dotenv-syntax.opaque-kept]
  edits:
    - in: config.readDotenv
      new: |
        if text, err := os.ReadFile(path); err == nil {
          _ = os.WriteFile(path, []byte(strings.ReplaceAll(string(text), "OPEN", "\nOPEN")), private)
        }

- name: dotenv-sets-nothing
  bug: A setting in .env is not read.
  caught-by: [config.dotenv.*]
  holds-up: [config.set-mirror.quoting]
  edits:
    - {in: config.dotenvFile.find, new: 'return candidate{}'}

- name: reference-prefers-exported
  bug: A reference in .env takes an exported value before the file's own.
  caught-by: [config.dotenv-values.reference]
  edits:
    - {in: config.dotenvFile.variable, new: 'if exported, ok := f.env[name]; ok { return exported, true }'}

- name: yaml-refuses-<case>
  bug: The YAML parser refuses <text>.
  each:
    - {case: escaped-slash, text: '\/'}
    - {case: surrogate-pair, text: '\ud83d'}
    - {case: close-comment, text: '"#'}
    - {case: lone-dash, text: '-]'}
  caught-by: [config.yaml-syntax.<case>]
  edits:
    - in: config.parseYAML
      new: |
        if strings.Contains(text, `<text>`) {
          return nil, errors.New("not YAML")
        }

- name: references-stay
  bug: No reference in config.yaml is expanded.
  caught-by: [config.references.plain, config.references.env, config.references.several, config.references.gateway]
  holds-up: [config.references.unset, config.references.bare]
  edits:
    - {in: config.substitute, new: 'return raw, nil'}

- name: references-as-in-a-shell
  bug: A bare $NAME is expanded, and a name that is not set is empty.
  caught-by: [config.references.unset, config.references.bare]
  spares: [config.references.several]
  edits:
    - {in: config.expander.expand, new: return os.ExpandEnv(s)}

- name: reference-takes-any-prefix
  bug: Any prefix of a reference is taken for env.
  caught-by: [config.references.other-prefix]
  edits:
    - {in: config.dotenvFile.variable, new: 'name = name[strings.Index(name, ":")+1:]'}

- name: empty-section-refused
  bug: A terminal section with nothing in it is an error.
  historic: true
  caught-by: [config.empty-section]
  edits:
    - {in: config.parseConfig, old: '!isNull(terminal.value) &&', new: 'terminal.value != nil &&'}

- name: unknown-key-in-silence
  bug: An unknown docker_ setting draws no warning.
  historic: true
  caught-by: [config.unknown-key]
  edits:
    - {in: config.isAboutSandbox, new: return false}

- name: placeholder-means-home
  bug: A cwd of ., auto or cwd means the host's HOME.
  historic: true
  caught-by: [config.gateway-cwd.dot, config.gateway-cwd.auto, config.gateway-cwd.cwd, config.gateway-cwd.home-unmounted]
  edits:
    - in: config.take
      new: |
        for i, found := range candidates {
          if k.name == "cwd" && found.raw != nil && k.isUnset(found.raw) {
            candidates[i].raw = os.Getenv("HOME")
          }
        }
