- name: marker-true
  bug: The marker's value is true.
  caught-by: [label.marker]
  edits:
    - {in: sandbox.labels, old: '"=1", labelTask', new: '"=true", labelTask'}

- name: profile-always-default
  bug: Every home has the profile default.
  caught-by: [label.identity.profile]
  edits:
    - {in: config.splitHome, old: 'filepath.Dir(parent), name', new: 'filepath.Dir(parent), rootProfile'}

- name: root-profile-from-folder
  bug: A root home's profile is the name of its folder.
  caught-by: [label.identity.root-home]
  edits:
    - {in: config.splitHome, old: 'return home, rootProfile', new: 'return home, filepath.Base(home)'}

- name: profile-unsanitized
  bug: The profile's folder name goes into its label as it is.
  caught-by: [label.identity.odd-profile]
  edits:
    - {in: config.isProfileName, new: return true}
    - {in: sandbox.labels, old: sanitize(i.profile), new: i.profile}

- name: sanitize-dots
  bug: A dot counts as unsafe.
  caught-by: [label.sanitize.plain]
  edits:
    - {in: sandbox.sanitize, new: 'value = strings.ReplaceAll(value, ".", "_")'}

- name: sanitize-runs
  bug: A run of unsafe characters becomes one underscore.
  caught-by: [label.sanitize.slashes, label.sanitize.letters]
  edits:
    - {in: sandbox.sanitize, new: 'value = regexp.MustCompile(`[^\w.-]+`).ReplaceAllString(value, "_")'}

- name: sanitize-keeps-colon
  bug: A colon counts as safe.
  caught-by: [label.sanitize.punctuation]
  edits:
    - {in: sandbox.replaceUnsafe, old: "r == '.'", new: "r == '.' || r == ':'"}

- name: sanitize-bytes
  bug: Each byte of a character becomes an underscore.
  caught-by: [label.sanitize.emoji, label.sanitize.letters]
  edits:
    - in: sandbox.sanitize
      new: |
        var units []rune
        for _, b := range []byte(value) {
          units = append(units, rune(b))
        }
        value = string(units)

- name: label-<length>
  bug: Labels are cut to <length> characters.
  each: [{length: 62, case: fits}, {length: 64, case: one-over}]
  caught-by: [label.truncate.<case>]
  edits:
    - {in: sandbox.sanitize, old: maxLabel, new: <length>}

- name: cut-before-sanitizing
  bug: The id is cut to 63 bytes before its characters are replaced.
  caught-by: [label.truncate.multibyte]
  edits:
    - {in: sandbox.sanitize, new: 'value = value[:min(len(value), 63)]'}

- name: empty-id-is-default
  bug: An empty task id is labelled default.
  caught-by: [label.empty]
  edits:
    - {in: sandbox.sanitize, old: '"unknown"', new: DefaultTask}
