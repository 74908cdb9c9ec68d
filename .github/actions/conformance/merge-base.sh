#!/usr/bin/env bash
# merge-base.sh DIR BASE prints the last commit that DIR's HEAD has in common with
# BASE on origin. It fetches as much history as that takes, and moves no ref.
set -euo pipefail

fail() {
	echo "::error::$1" >&2
	exit 2
}

base=${2#origin/}
head=$(git -C "$1" rev-parse --verify HEAD) || fail "base needs a clone, as actions/checkout makes."
cd -- "$1"
git check-ref-format --allow-onelevel "$base" || fail "base takes a branch, a tag or a full commit hash."

fetch() {
	git fetch --quiet --no-tags --no-recurse-submodules --refmap= "$@" ||
		fail "Could not fetch base from origin. Check its name, and that the checkout has kept its credentials."
}
shallow() { [[ $(git rev-parse --is-shallow-repository) == true ]]; }

# The merge base is certain once no commit that only one side has is cut off from its parents.
certain() { ! shallow || [[ -z $(git rev-list --max-parents=0 "$head...$tip") ]]; }

if shallow; then
	# A smaller depth would take history away from the caller.
	have=$(git rev-list --count "$head")
	for depth in --depth=$((have + 32)) --depth=$((have + 1024)) --unshallow; do
		fetch "$depth" -- origin "$base" "$head"
		tip=$(git rev-parse 'FETCH_HEAD^{commit}')
		if certain; then break; fi
	done
else
	fetch -- origin "$base"
	tip=$(git rev-parse 'FETCH_HEAD^{commit}')
fi
git merge-base "$head" "$tip" || fail "HEAD and base have no commit in common."
