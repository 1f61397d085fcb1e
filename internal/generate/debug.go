package generate

import (
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
)

// name may give id a debug name. One language's plain names are another's keywords and functions.
func (g *generator) name(id ir.ID) ir.ID {
	if g.chance(g.named) && g.Name(id) == "" {
		name := oneOf(g, "x", "x", "x_1", "i", "param", "input", "mix", "min", "fract", "findLSB", "bitCount", "uvec2", "_7")
		g.End(ir.Debug).Add(ir.Raw(spv.OpName, 0, 0, spv.AppendString([]uint32{uint32(id)}, name)...))
	}
	return id
}

// line may give the code that follows a place in a source file.
func (g *generator) line() {
	if g.chance(g.lines) {
		g.block.End().Add(ir.Raw(spv.OpLine, 0, 0, uint32(g.file), 1+g.Uint32N(99), 0))
	}
}
