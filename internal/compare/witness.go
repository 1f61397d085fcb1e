package compare

import (
	"maps"
	"slices"

	"github.com/refract/refract/internal/compare/symbolic"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// A witness turns a solution for one invocation into inputs for a whole run. The
// other invocations keep the numbers of a base, on which A is known to be defined.
type witness struct {
	base   *shaderio.Inputs
	calls  []term // those that stand for inputs, each after its arguments
	inputs map[term]symbolic.Input
	// reshapes lets arrays have other lengths than in the base, and the dispatch more workgroups.
	reshapes bool
}

const (
	maxLength = 1 << 12 // of a runtime array
	maxGroups = 8       // along an axis
	maxIndex  = 1 << 20 // of a vertex or an instance
)

func newWitness(base *shaderio.Inputs, q *query, a, b *symbolic.Behaviour, reshapes bool) *witness {
	w := &witness{base: base, inputs: maps.Clone(a.Inputs), reshapes: reshapes}
	maps.Copy(w.inputs, b.Inputs)
	for _, call := range q.Calls {
		if _, isInput := w.inputs[call]; isInput {
			w.calls = append(w.calls, call)
		}
	}
	return w
}

// constrain keeps the solutions of q to what the interpreter can be given, and returns the terms to ask for.
func (w *witness) constrain(q *query) (wanted []term) {
	for _, call := range w.calls {
		if holds := w.constraint(call, w.inputs[call]); holds != nil {
			q.Assert(holds)
		}
		wanted = append(append(wanted, call), call.Args...)
	}
	return wanted
}

func (w *witness) constraint(call term, in symbolic.Input) term {
	below := func(limit int) term { return call.ULess(call.Const(uint64(limit))) }
	switch builtIn := in.Part.BuiltIn; {
	case in.Kind == symbolic.Length && w.reshapes:
		return below(maxLength).And(call.Is(0).Not())
	case in.Kind == symbolic.Length:
		return call.Is(uint64(max(len(w.base.Buffers[in.Slot])-int(call.Args[1].Span().Least), 0) / max(in.Stride, 1)))
	case in.Kind != symbolic.Varying || in.Part.Kind != shaderio.ByBuiltIn:
	case builtIn == spv.BuiltInWorkgroupId && w.reshapes:
		return below(maxGroups)
	case builtIn == spv.BuiltInWorkgroupId:
		return below(max(w.base.Groups[in.Word], 1))
	case builtIn == spv.BuiltInNumWorkgroups && !w.reshapes:
		return call.Is(uint64(max(w.base.Groups[in.Word], 1)))
	case builtIn == spv.BuiltInVertexIndex, builtIn == spv.BuiltInInstanceIndex:
		return below(maxIndex)
	case builtIn == spv.BuiltInFrontFacing:
		return call
	case builtIn == spv.BuiltInFragCoord && in.Word < 2:
		holds := below(0)
		for pixel := range w.base.Frame[in.Word] {
			holds = holds.Or(call.Is(shaderio.FloatBits(float64(pixel)+0.5, 32)))
		}
		return holds
	}
	return nil
}

// apply returns the base with the values of a solution.
func (w *witness) apply(solution model) *shaderio.Inputs {
	inputs := clone(w.base)
	// A buffer takes its length before its contents.
	for _, kind := range [...]symbolic.InputKind{symbolic.Length, symbolic.Content, symbolic.Varying} {
		for _, call := range w.calls {
			switch in := w.inputs[call]; {
			case in.Kind != kind:
			case kind == symbolic.Varying:
				setVarying(inputs, in, solution.value(call))
			default:
				in.Slot.Element = uint32(solution.value(call.Args[0]))
				setBuffer(inputs, in, int(solution.value(call.Args[1])), call.Width, solution.value(call))
			}
		}
	}
	return inputs
}

func setBuffer(inputs *shaderio.Inputs, in symbolic.Input, offset int, width uint8, bits uint64) {
	data, given := inputs.Buffers[in.Slot]
	if in.Slot == shaderio.PushSlot {
		data = inputs.PushConstants
	}
	if size := offset + int(bits)*in.Stride; in.Kind == symbolic.Length && given && size <= shaderio.MaxBytes {
		inputs.Buffers[in.Slot] = append(data, make([]byte, max(size-len(data), 0))...)[:size]
	} else if in.Kind == symbolic.Content && offset+int(width)/8 <= len(data) {
		data.Put(offset, spv.Number{Width: width}, bits)
	}
}

// setVarying gives a number to every vertex, or moves the run to where a built-in has that value.
func setVarying(inputs *shaderio.Inputs, in symbolic.Input, bits uint64) {
	switch builtIn := in.Part.BuiltIn; {
	case in.Part.Kind != shaderio.ByBuiltIn, shaderio.IsPerVertex(builtIn):
		rows := rowsOf(inputs, in.Part)
		for row := range len(rows) / shaderio.RowBytes {
			if in.Item < 0 || in.Item == row {
				rows.Put(row*shaderio.RowBytes+4*in.Word, in.Part.Stored(), bits)
			}
		}
		setRows(inputs, in.Part, rows)
	case builtIn == spv.BuiltInWorkgroupId:
		inputs.Groups[in.Word] = max(inputs.Groups[in.Word], int(bits)+1)
	case builtIn == spv.BuiltInVertexIndex:
		inputs.FirstVertex = int(bits)
	case builtIn == spv.BuiltInInstanceIndex:
		inputs.Instance = int(bits)
	case builtIn == spv.BuiltInFragCoord && in.Word < 2 && len(inputs.Quads) > 0:
		inputs.Quads = slices.Clone(inputs.Quads[:1])
		inputs.Quads[0][in.Word] = int(shaderio.FloatValue(bits, 32)) &^ 1
	}
}
