package report

import (
	"fmt"
	"math"
	"regexp"
	"sync"
	"time"

	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/triage"
)

const reproHead = `#!/bin/sh
# Exits 1 while the bug is there, 0 once it is fixed, and 125 if it cannot tell.
# Set COMPILER to test another build.
here=$(CDPATH= cd -- "$(dirname -- "$0")" && pwd) || exit 125
`

// firstProgram matches a target's script up to the end of its first program's name.
var firstProgram = sync.OnceValue(func() *regexp.Regexp {
	const word = `(?:\\'|'[^']*'|[^\s';])+`
	return regexp.MustCompile(`^((?:export(?: ` + word + `)+; )?)(` + word + `)`)
})

// Repro returns a script that tests for f from any folder. Script and limit are
// the target's. Validator and refract are the programs to fall back on.
func Repro(f *triage.Finding, script, validator, refract string, limit time.Duration) []byte {
	// A path of the machine that found the bug is used if it is there, and the plain name if not.
	locate := func(variable, name, path string) string {
		return fmt.Sprintf("[ -n \"$%[1]s\" ] || %[1]s=$(command -v %[2]s || command -v %[3]s) || exit 125\n", variable, proc.Quote(path), name)
	}
	// A shell cannot limit resident memory.
	if script == "" || f.Symptom.Kind.NeedsInputs() || f.Symptom.Detail == target.OutOfMemory {
		return []byte(reproHead + locate("REFRACT", "refract", refract) +
			`"$REFRACT" recheck "$here" --compiler "$COMPILER" --spirv-val "$SPIRV_VAL" --timeout ` + limit.String() + "\nstatus=$?\n[ $status -le 1 ] || exit 125\nexit $status\n")
	}
	parts := firstProgram().FindStringSubmatch(script)
	seconds := int(math.Ceil(limit.Seconds()))
	script = fmt.Sprintf(`ulimit -c 0; ulimit -t %d; %s"$program"%s`, seconds, parts[1], script[len(parts[0]):])
	text := reproHead + `work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
in=$here/reduced.spv out=$work/out.spv
program=${COMPILER:-` + parts[2] + `}
export in out program
timeout ` + fmt.Sprint(proc.Patience*seconds) + " sh -c " + proc.Quote(script) + ` >"$work/log" 2>&1
status=$?
cat "$work/log"
[ $status != 126 ] && [ $status != 127 ] || exit 125
`
	switch f.Symptom.Kind {
	case triage.Sanitizer:
		text += `! grep -Eq 'Sanitizer|runtime error' "$work/log"`
	case triage.Crash:
		text += `[ $status != 124 ] || exit 125
{ [ $status -le 128 ] || [ $status -ge 160 ]; } && ! grep -q '^panic: ' "$work/log"`
	case triage.InvalidOutput:
		text += locate("SPIRV_VAL", "spirv-val", validator) +
			fmt.Sprintf(`[ $status = 0 ] && "$SPIRV_VAL" --target-env %s "$out" || exit 1`, proc.Quote(string(f.Env)))
	default:
		text += `[ $status = 0 ]`
	}
	return []byte(text + "\n")
}
