#!/bin/sh
# Exits 1 while the bug is there, 0 once it is fixed, and 125 if it cannot tell.
# Set COMPILER to test another build.
here=$(CDPATH= cd -- "$(dirname -- "$0")" && pwd) || exit 125
work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
in=$here/reduced.spv out=$work/out.spv
program=${COMPILER:-/usr/bin/spirv-opt}
export in out program
timeout 60 sh -c 'ulimit -c 0; ulimit -t 10; "$program" --target-env=vulkan1.1 --loop-peeling "$in" -o "$out"' >"$work/log" 2>&1
status=$?
cat "$work/log"
[ $status != 126 ] && [ $status != 127 ] || exit 125
[ $status != 124 ] || exit 125
{ [ $status -le 128 ] || [ $status -ge 160 ]; } && ! grep -q '^panic: ' "$work/log"
