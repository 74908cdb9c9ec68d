# Every later release must open this file. Add a new one; do not edit it.

format: 1
suite_revision: 1
areas: [label, reuse, cleanup, race]
known_failures:
  # Teardown
  - id: cleanup.idle
    reason: "No idle sweep yet: planned for 0.4" # revisit
  - cleanup.persist-noop
  - id: race.open
    reason: Depends on timing, déjà vu.
    flaky: true
  - id: reuse.paused
    reason: ""
