package cli_test

import (
	"hash/crc32"
	"log"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/semantics"
	"github.com/refract/refract/internal/spv"
)

// rearrangeMain is a compiler that rewrites floats at random, as in "rearrange careful IN OUT".
// Unless it is careful it ignores NoContraction. It decorates all its output so, which
// makes the result what a machine would compute, with no latitude to hide in.
func rearrangeMain() {
	data, err := os.ReadFile(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	m, err := ir.Decode(data)
	if err != nil {
		log.Fatal(err)
	}
	r := rearranger{ir.Builder{Module: m}, os.Args[1] == "careful"}
	random := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE(data)), 0))
	for range 3 {
		for _, in := range slices.Collect(m.All()) {
			if in.Block().Exists() && random.IntN(3) > 0 {
				r.rewrite(in)
			}
		}
	}
	for _, in := range slices.Collect(m.All()) {
		if r.isFree(in, spv.OpFAdd, spv.OpFSub, spv.OpFMul) && !m.IsDecorated(in.ID()) {
			m.Decorate(in.ID(), spv.DecorationNoContraction)
		}
	}
	if err := os.WriteFile(os.Args[3], m.Encode(), 0o666); err != nil {
		log.Fatal(err)
	}
}

type rearranger struct {
	ir.Builder
	careful bool
}

func (r rearranger) isFree(in ir.Inst, ops ...spv.Op) bool {
	return in.Is(ops...) && in.ArgDef(1).Type().IsFloat() && !(r.careful && r.IsDecorated(in.ID()))
}

func (r rearranger) rewrite(in ir.Inst) {
	left, c, float := in.ArgDef(0), in.Arg(1), in.ArgDef(1).TypeID()
	a, b := left.Arg(0), left.Arg(1)
	emit := func(op spv.Op, x, y ir.ID) ir.ID { return r.Emit(in.Before(), op, float, x, y) }
	become := func(op spv.Op, args ...ir.ID) { in.Rewrite(ir.Make(op, in.TypeID(), in.ID(), args...)) }
	switch op := in.Op(); {
	case r.isFree(in, spv.OpFAdd, spv.OpFSub) && r.isFree(left, spv.OpFAdd, spv.OpFSub):
		become(left.Op(), emit(op, a, c), b) // (a + b) - c = (a - c) + b
	case r.isFree(in, spv.OpFMul) && r.isFree(left, spv.OpFMul):
		become(op, a, emit(op, b, c))
	case r.isFree(in, spv.OpFMul) && r.isFree(left, spv.OpFAdd, spv.OpFSub):
		become(left.Op(), emit(op, a, c), emit(op, b, c))
	case r.isFree(in, spv.OpFDiv):
		become(spv.OpFMul, left.ID(), emit(op, r.one(float), c))
	case r.isFree(in, semantics.Comparisons(spv.Float)...) && r.isFree(left, spv.OpFSub):
		become(op, a, emit(spv.OpFAdd, c, b)) // a - b < c = a < c + b
	case r.isFree(in, spv.OpSelect):
		if bits, ok := in.ArgDef(2).ScalarValue(); ok && bits == 0 {
			in.SetArg(2, r.Constant(float, 1<<(r.Number(float).Width-1)))
		}
	case r.isFree(in, spv.OpFAdd, spv.OpFMul):
		become(op, c, left.ID())
	}
}

func (r rearranger) one(float ir.ID) ir.ID {
	n := r.Number(float)
	return r.Constant(float, semantics.Core(spv.OpFMul).Identity(n))
}
