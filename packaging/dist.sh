#!/bin/sh
# Builds the release in dist/: an archive for each platform, a .deb for each Linux
# one, and their checksums. Needs Go, GNU tar, gzip and zip.
set -eu
cd "$(dirname "$0")/.."
export CGO_ENABLED=0

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

# Go's own name for the commit is what "go install" gives, so such builds can share a farm.
if [ -z "${VERSION:-}" ]; then
	go build -trimpath -buildvcs=auto -o "$work" ./cmd/refract
	VERSION=$("$work/refract" version | cut -d' ' -f2)
fi
case $VERSION in
"(devel)") VERSION=v0.0.0-devel ;;
v[0-9]*.*.*) ;;
*) echo "dist: \"$VERSION\" is not a version; give one, as in: make dist VERSION=v1.2.3" >&2 && exit 2 ;;
esac
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}
export VERSION SOURCE_DATE_EPOCH

umask 022
mkdir "$work/dist" "$work/common"
go run ./packaging/manuals "$work/common"
gzip -9n "$work"/common/man/*
cp -R LICENSE NOTICE README.md docs "$work/common"
GOBIN=$work go install github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.48.0
cp packaging/nfpm.yaml "$work"

for platform in ${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64}; do
	os=${platform%/*} arch=${platform#*/}
	name=refract-$VERSION-$os-$arch
	echo "building $name" >&2
	cp -R "$work/common" "$work/$name"
	GOOS=$os GOARCH=$arch go build -trimpath -o "$work/$name/bin/" \
		-ldflags "-s -w -X $(go list -m)/internal/version.stamped=$VERSION" ./cmd/...
	(
		cd "$work"
		find "$name" -exec touch -d "@$SOURCE_DATE_EPOCH" {} +
		if [ "$os" = windows ]; then
			find "$name" | LC_ALL=C sort | TZ=UTC zip -qX "dist/$name.zip" -@
		else
			tar --sort=name --owner=0 --group=0 --numeric-owner -czf "dist/$name.tar.gz" "$name"
		fi
		if [ "$os" = linux ]; then
			cd "$name" && ARCH=$arch ../nfpm package --config ../nfpm.yaml --packager deb --target ../dist >/dev/null
		fi
	)
done

(cd "$work/dist" && sha256sum -- * >../SHA256SUMS && mv ../SHA256SUMS .)
rm -rf dist
mv "$work/dist" dist
ls dist
