#!/usr/bin/env bash
# The inputs come as variables, so that none of them is ever read as shell code.
set -euo pipefail

if [[ -z $INPUT_HERMES && -z $INPUT_ADAPTER ]]; then
	echo "::error::Give the action either hermes or adapter."
	exit 2
fi

args=(run)
if [[ -n $INPUT_BASE ]]; then
	base=$(bash "$GITHUB_ACTION_PATH/merge-base.sh" "${INPUT_HERMES:-.}" "$INPUT_BASE")
	args=(diff --base "$base")
	[[ -n $INPUT_HERMES ]] || args+=(--repo .)
	[[ -z $INPUT_BUILD ]] || args+=(--build "$INPUT_BUILD")
fi

suite=$(mktemp -d "$RUNNER_TEMP/hermes-conformance.XXXXXX")/hermes-conformance
bash "$GITHUB_ACTION_PATH/build.sh" "$suite"

mkdir -p -- "$INPUT_REPORT_DIR"
summary=$INPUT_REPORT_DIR/summary.md
rm -f -- "$summary"
args+=(--engine "$INPUT_ENGINE" --json "$INPUT_REPORT_DIR/report.json" --junit "$INPUT_REPORT_DIR/junit.xml"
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
"$suite" "${args[@]}" || status=$?
[[ ! -f $summary ]] || cat -- "$summary" >>"$GITHUB_STEP_SUMMARY"
exit "$status"
