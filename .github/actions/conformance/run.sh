#!/usr/bin/env bash
# The inputs come as variables, so that none of them is ever read as shell code.
set -euo pipefail

if [[ -z $INPUT_HERMES && -z $INPUT_ADAPTER ]]; then
	echo "::error::Give the action either hermes or adapter."
	exit 2
fi

suite=$RUNNER_TEMP/hermes-conformance
GOWORK=off CGO_ENABLED=0 go build -C "$GITHUB_ACTION_PATH/../../.." -o "$suite" ./conformance/cmd/hermes-conformance

mkdir -p -- "$INPUT_REPORT_DIR"
summary=$INPUT_REPORT_DIR/summary.md
args=(--engine "$INPUT_ENGINE" --json "$INPUT_REPORT_DIR/report.json" --junit "$INPUT_REPORT_DIR/junit.xml"
	--html "$INPUT_REPORT_DIR/report.html" --markdown "$summary")

# add_words appends the words of its argument. xargs honours quotes and expands nothing.
add_words() {
	local word words
	words=$(xargs printf '%s\n' <<<"$1")
	while IFS= read -r word; do args+=("$word"); done <<<"$words"
}

[[ -z $INPUT_BASELINE ]] || args+=(--baseline "$INPUT_BASELINE")
[[ -z $INPUT_HERMES ]] || args+=(--hermes "$INPUT_HERMES")
[[ -z $INPUT_PYTHON ]] || args+=(--python "$INPUT_PYTHON")
[[ -z $INPUT_ARGS ]] || add_words "$INPUT_ARGS"
[[ -z $INPUT_ADAPTER ]] || add_words "-- $INPUT_ADAPTER"

status=0
"$suite" run "${args[@]}" || status=$?
[[ ! -f $summary ]] || cat -- "$summary" >>"$GITHUB_STEP_SUMMARY"
exit "$status"
