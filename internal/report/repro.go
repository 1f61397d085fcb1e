package report

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/triage"
)

const reproHead = `#!/bin/sh
# Exits 1 while the bug is there, 0 once it is fixed, and 125 if it cannot tell.
here=$(CDPATH= cd -- "$(dirname -- "$0")" && pwd) || exit 125
`

// Repro returns a script that tests for f from any folder. Script is the
// target's. Validator and refract are the programs to fall back on.
func Repro(f *triage.Finding, script, validator, refract string, limit time.Duration) []byte {
	// A path of the machine that found the bug is used if it is there, and the plain name if not.
	locate := func(variable, name, path string) string {
		return fmt.Sprintf("[ -n \"$%[1]s\" ] || %[1]s=$(command -v %[2]s || command -v %[3]s) || exit 125\n", variable, proc.Quote(path), name)
	}
	if script == "" || f.Symptom.Kind.NeedsInputs() {
		return []byte(reproHead + locate("REFRACT", "refract", refract) +
			"\"$REFRACT\" recheck \"$here\"\nstatus=$?\n[ $status -le 1 ] || exit 125\nexit $status\n")
	}
	if program, rest, _ := strings.Cut(script, " "); program == proc.Quote(program) {
		script = `"${COMPILER:-` + program + `}" ` + rest
	}
	text := reproHead + `# Set COMPILER to test another build.
work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
in=$here/reduced.spv out=$work/out.spv
export in out
timeout ` + fmt.Sprint(int(math.Ceil(2*limit.Seconds()))) + " sh -c " + proc.Quote(script) + ` >"$work/log" 2>&1
status=$?
cat "$work/log"
[ $status != 126 ] && [ $status != 127 ] || exit 125
`
	switch f.Symptom.Kind {
	case triage.Sanitizer:
		text += `! grep -Eq 'Sanitizer|runtime error' "$work/log"`
	case triage.Crash:
		text += `[ $status -le 128 ] && ! grep -q '^panic: ' "$work/log"`
	case triage.InvalidOutput:
		text += locate("SPIRV_VAL", "spirv-val", validator) +
			fmt.Sprintf(`[ $status = 0 ] && "$SPIRV_VAL" --target-env %s "$out" || exit 1`, proc.Quote(string(f.Env)))
	default:
		text += `[ $status = 0 ]`
	}
	return []byte(text + "\n")
}
