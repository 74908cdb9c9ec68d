name: hermes-conformance
description: Judge a Hermes checkout or an adapter, with a suite built from this action's own checkout.
inputs:
  hermes:
    description: The folder of a Python Hermes checkout.
  python:
    description: The interpreter for that checkout.
  adapter:
    description: The adapter's command, in place of hermes. It is split into words as a shell would, with no expansion.
  engine:
    description: fake or docker.
    default: docker
  baseline:
    description: A file of known failures.
  args:
    description: Further flags of "hermes-conformance run", split like adapter.
  report-dir:
    description: The folder for report.json, junit.xml, report.html and summary.md.
    default: conformance-report
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/../../../go.mod
        cache: false
    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/run.sh"
      env:
        INPUT_HERMES: ${{ inputs.hermes }}
        INPUT_PYTHON: ${{ inputs.python }}
        INPUT_ADAPTER: ${{ inputs.adapter }}
        INPUT_ENGINE: ${{ inputs.engine }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_REPORT_DIR: ${{ inputs.report-dir }}
