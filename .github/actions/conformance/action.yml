name: hermes-conformance
description: Judge a Hermes checkout or an adapter, with a suite built from this action's own checkout.
inputs:
  hermes:
    description: The folder of a Python Hermes checkout.
  python:
    description: The interpreter for that checkout.
  adapter:
    description: The adapter's command, in place of hermes. It is split into words as a shell would, with no expansion.
  base:
    description: A branch, tag or commit hash. With it, only what has regressed since the merge base with it fails the step.
  build:
    description: With base, a shell command that builds the adapter in a copy of each revision.
  engine:
    description: fake or docker.
    default: docker
  baseline:
    description: A file of known failures.
  args:
    description: Further flags of "hermes-conformance run", or with base of "diff", split like adapter.
  report-dir:
    description: The folder for report.json, junit.xml, report.html and summary.md.
    default: conformance-report
runs:
  using: composite
  steps:
    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/run.sh"
      env:
        INPUT_HERMES: ${{ inputs.hermes }}
        INPUT_PYTHON: ${{ inputs.python }}
        INPUT_ADAPTER: ${{ inputs.adapter }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_BUILD: ${{ inputs.build }}
        INPUT_ENGINE: ${{ inputs.engine }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_REPORT_DIR: ${{ inputs.report-dir }}
