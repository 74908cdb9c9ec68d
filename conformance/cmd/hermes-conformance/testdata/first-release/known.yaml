# Known failures, for "hermes-conformance run --baseline".
# Give each a reason. "hermes-conformance baseline" keeps reasons and comments.

format: 1
suite_revision: 1
areas: [label, reuse, cleanup, reaper, identity, race, leak]
known_failures:
  - id: cleanup.exit-noop.bound
    reason: ""
  - id: cleanup.idle.opt-out
    reason: ""
  - id: label.marker
    reason: ""
  - id: reuse.running
    reason: ""
