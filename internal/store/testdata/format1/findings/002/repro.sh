#!/bin/sh
# Exits 1 while the bug is there, 0 once it is fixed, and 125 if it cannot tell.
# Set COMPILER to test another build.
here=$(CDPATH= cd -- "$(dirname -- "$0")" && pwd) || exit 125
[ -n "$REFRACT" ] || REFRACT=$(command -v /usr/bin/refract || command -v refract) || exit 125
"$REFRACT" recheck "$here" --compiler "$COMPILER" --spirv-val "$SPIRV_VAL" --timeout 10s
status=$?
[ $status -le 1 ] || exit 125
exit $status
