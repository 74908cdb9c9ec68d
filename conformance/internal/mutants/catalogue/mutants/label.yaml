- name: marker-true
  bug: The marker's value is true.
  caught-by: [label.marker]
  edits:
    - in: sandbox/identity.go
      old: labelMarker + "=1",
      new: labelMarker + "=true",

- name: profile-always-default
  bug: Every home has the profile default.
  caught-by: [label.identity.profile]
  edits:
    - in: config/home.go
      old: return filepath.Dir(parent), name
      new: return filepath.Dir(parent), rootProfile

- name: sanitize-bytes
  bug: Each byte of a character becomes an underscore.
  caught-by: [label.sanitize.emoji]
  edits:
    - in: sandbox/identity.go
      old: value = replaceUnsafe(value)
      new: |
        var units []rune
        for _, b := range []byte(value) {
          units = append(units, rune(b))
        }
        value = replaceUnsafe(string(units))

- name: lookup-by-raw-id
  bug: The lookup filters on the raw task id, and the label holds the safe one.
  caught-by: [label.sanitize.punctuation]
  edits:
    - in: sandbox/identity.go
      old: labelTask + "=" + sanitize(task)
      new: labelTask + "=" + task
    - in: sandbox/acquire.go
      old: last != "" {
      new: false && last != "" {

- name: label-64
  bug: Labels are cut to 64 characters.
  caught-by: [label.truncate.one-over]
  edits:
    - in: sandbox/identity.go
      old: maxLabel = 63
      new: maxLabel = 64

- name: label-62
  bug: Labels are cut to 62 characters.
  caught-by: [label.truncate.fits]
  edits:
    - in: sandbox/identity.go
      old: maxLabel = 63
      new: maxLabel = 62

- name: empty-id-is-default
  bug: An empty task id is labelled default.
  caught-by: [label.empty.empty, label.empty.null]
  edits:
    - in: sandbox/identity.go
      old: return "unknown"
      new: return DefaultTask
