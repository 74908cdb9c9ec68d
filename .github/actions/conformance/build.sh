#!/usr/bin/env bash
# build.sh PROGRAM builds the suite with the newest patch of the Go series in go.mod.
# That Go and its caches stay in PROGRAM's folder: setup-go would replace the caller's own for the rest of the job.
set -euo pipefail

work=${1%/*}
source=$GITHUB_ACTION_PATH/../../..
series=$(sed -En 's/^go ([0-9]+\.[0-9]+).*/\1/p' "$source/go.mod")
platform=$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
download() { curl --fail --silent --show-error --location --retry 3 --output "$work/download" "https://go.dev/dl/$1"; }

if ! { download '?mode=json&include=all' &&
	archive=$(grep -Eo "go$series\.[0-9]+\.$platform\.tar\.gz" "$work/download" | sort -t . -k 3,3n | tail -n 1) &&
	download "$archive" && tar -xzf "$work/download" -C "$work"; }; then
	echo "::error::Could not get Go $series for $platform from go.dev."
	exit 2
fi

unset GOROOT GOOS GOARCH GOEXPERIMENT
GOTOOLCHAIN=local GOWORK=off GOFLAGS=-modcacherw CGO_ENABLED=0 GOPATH=$work/path GOMODCACHE=$work/modules GOCACHE=$work/cache \
	"$work/go/bin/go" build -C "$source" -o "$1" ./conformance/cmd/hermes-conformance
