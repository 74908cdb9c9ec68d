- name: get-prints-default
  bug: config get prints the default, whatever config.yaml says.
  caught-by: [config.get.file]
  spares: [config.get.default]
  edits:
    - {in: adapter.setting, new: return config.Default().Get(key)}

- name: get-needs-file
  bug: config get fails for a key that is not set.
  caught-by: [config.get.default]
  spares: [config.get.file]
  edits:
    - {in: config.Config.Get, new: 'if c.sources[strings.TrimPrefix(name, "terminal.")] == (Source{}) { return Setting{}, errors.New("not set") }'}

- name: get-takes-any-key
  bug: config get prints nothing for an unknown key, and succeeds.
  caught-by: [config.get.unknown]
  edits:
    - {in: config.Config.Get, new: 'if _, err := c.findKey(name); err != nil { return Setting{Value: ""}, nil }'}

- name: unset-leaves-yaml
  bug: config unset removes only the mirror.
  caught-by: [config.unset.file]
  spares: [config.unset.mirror*]
  edits:
    - {in: config.editedYAML, new: 'if value == nil { return yml.text, nil }'}

- name: unset-leaves-mirror
  bug: config unset leaves the variable in .env, which then takes over.
  caught-by: [config.unset.mirror*]
  spares: [config.unset.file]
  edits:
    - {in: config.dotenvFile.edited, new: 'if value == nil { return f.text }'}

- name: unset-empties-<name>
  bug: config unset empties <file>.
  each:
    - {name: yaml, file: config.yaml, in: config.editedYAML, result: '"", nil'}
    - {name: dotenv, file: .env, in: config.dotenvFile.edited, result: '""'}
  caught-by: [config.unset.keeps-others]
  edits:
    - {in: <in>, new: 'if value == nil { return <result> }'}

- name: set-stores-text
  bug: config set stores a list or map as text.
  historic: true
  caught-by: [config.set-structured]
  spares: [config.set.docker_env]
  edits:
    - {in: config.stored, new: 'if k.field.kind == "list" || k.field.kind == "map" { return value, nil }'}

- name: set-replaces-section
  bug: config set terminal VALUE puts the value in place of the section.
  historic: true
  caught-by: [config.set-keeps-section]
  edits:
    - in: config.Set
      new: |
        if name == section {
          return os.WriteFile(filepath.Join(os.Getenv("HERMES_HOME"), yamlName), []byte(name+": "+value+"\n"), private)
        }

- name: set-overwrites-closed
  bug: config set takes a config.yaml that it may not read for a missing one.
  historic: true
  caught-by: [config.set-keeps-file.unreadable]
  spares: [config.set-keeps-file]
  edits:
    - {in: config.readText, old: 'errors.Is(err, fs.ErrNotExist)', new: 'errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)'}

- name: mirror-unquoted
  bug: config set writes a value to .env without quotes.
  historic: true
  caught-by: [config.set-mirror.quoting, config.set-mirror.quoting-spaces]
  edits:
    - {in: config.dotenvValue, new: return text(value)}

- name: mirror-unescaped
  bug: config set puts a value between quotes, and does not escape those in it.
  caught-by: [config.set-mirror.quoting-quotes]
  spares: [config.set-mirror.quoting*]
  edits:
    - {in: config.dotenvValue, new: 'return `"` + text(value) + `"`'}
