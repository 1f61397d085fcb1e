#!/bin/sh
# Runs a short hunt, outside the checkout, with this machine's .deb from dist/ and
# with "go install" of the last commit. It installs nothing on the system.
set -eu
cd "$(dirname "$0")/.."
checkout=$PWD module=$(go list -m) commit=$(git rev-parse HEAD)
go mod download
work=$(mktemp -d)
trap 'chmod -R u+w "$work" && rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
cd "$work"

hunt() {
	"$1" version
	"$1" hunt --target spirv-opt --variants 10 --seed 1 --out "$2" || [ $? = 1 ]
	"$1" report "$2" --json | grep -q '"variants": 10'
}

dpkg-deb --extract "$checkout"/dist/refract_*_"$(dpkg --print-architecture)".deb deb
test -s deb/usr/share/man/man1/refract-hunt.1.gz
test -s deb/usr/share/bash-completion/completions/refract
hunt deb/usr/bin/refract by-deb

# Git is sent to a clone of the checkout, and Go to the modules that it has already.
git clone --quiet --bare "$checkout" repository.git
GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="url.file://$work/repository.git.insteadOf" GIT_CONFIG_VALUE_0="https://$module" \
	GOPRIVATE=$module GOPROXY="file://$(go env GOMODCACHE)/cache/download" GOSUMDB=off GOMODCACHE=$work/modules GOBIN=$work/go \
	CGO_ENABLED=0 go install -trimpath "$module/cmd/refract@$commit"
hunt go/refract by-go
