package ir_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/tooltest"
	"github.com/refract/refract/internal/transform"
	"github.com/refract/refract/internal/transform/steptest"
)

// dominance spells out all three relations on the blocks of f.
func dominance(f ir.Function) (text []byte) {
	for a := range f.Blocks() {
		text = fmt.Append(text, "\n", a.ID(), a.Idom().ID(), a.Ipdom().ID(), a.Header().ID(), " ")
		for b := range f.Blocks() {
			for _, holds := range []bool{a.Dominates(b), a.StructurallyDominates(b), a.PostDominates(b)} {
				text = append(text, map[bool]byte{false: '.', true: 'x'}[holds])
			}
		}
	}
	return text
}

// Steps make only tidy graphs. These have endless loops, unreachable parts and many entries to a loop.
func TestPatchedDominatorsMatchRebuiltOnesOnAnyGraph(t *testing.T) {
	reference := steptest.Shader{Code: "OpBranch %110\n%110 = OpLabel\nOpReturn"}.Module(t)
	for seed := range uint64(150) {
		random, m := rand.New(rand.NewPCG(seed, 0)), reference.Clone()
		f := m.Function(1)
		for edit := range 25 {
			blocks := slices.Collect(f.Blocks())
			inner := func() ir.Block { return blocks[1+random.IntN(len(blocks)-1)] }
			switch b := blocks[random.IntN(len(blocks))]; random.IntN(7) {
			case 0, 1:
				b.Terminator().SplitBefore(m.Bound())
			case 2:
				end := []spv.Instruction{transform.Branch(inner().ID()), ir.Make(spv.OpReturn, 0, 0)}[random.IntN(2)]
				b.After().AddBlock(m.Bound()).End().Add(end)
			case 3, 4:
				kept := cmp.Or(b.Terminator().Arg(b.Terminator().NumArgs()-1), inner().ID())
				b.Terminator().Rewrite(transform.BranchIf(8, random.IntN(2) == 0, kept, inner().ID()))
			case 5:
				if !b.MergeInst().Exists() && b.Terminator().NumArgs() > 0 {
					b.Terminator().Before().Add(ir.Raw(spv.OpSelectionMerge, 0, 0, uint32(inner().ID()), 0))
				}
			default:
				b.After().Take(inner().Inst)
			}
			if patched, rebuilt := dominance(f), dominance(tooltest.Decode(t, m.Encode()).Function(1)); !slices.Equal(patched, rebuilt) {
				t.Fatalf("seed %d, edit %d: %s\nwant%s", seed, edit, patched, rebuilt)
			}
		}
	}
}
