package ir

import (
	"fmt"

	"github.com/refract/refract/internal/spv"
)

// SourceLine returns the FILE:LINE that debug information gives to in, or "".
func (in Inst) SourceLine() string {
	for line := in; line.Exists() && line.Op() != spv.OpNoLine && !in.IsGlobal(); line = line.Prev() {
		if line.Op() == spv.OpLine {
			return fmt.Sprintf("%s:%d", spv.String(line.ArgDef(0).Args()), line.Word(1))
		}
		if set := line.ExtSet(); set.IsNonSemantic() && set.InstName(line.Word(1)) == "DebugLine" {
			return fmt.Sprintf("%s:%d", spv.String(line.ArgDef(2).ArgDef(2).Args()), line.ArgDef(3).Word(0))
		}
	}
	return ""
}
