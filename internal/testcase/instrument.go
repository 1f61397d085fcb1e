package testcase

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

var (
	tessCoordPort = shaderio.BuiltInPort(spv.BuiltInTessCoord, 0)
	fragDepthPort = shaderio.BuiltInPort(spv.BuiltInFragDepth, 0)
)

// capture replaces the subject by a copy that fills a [Capture], unless attachments
// and storage show all that it does. The shader's own code stays as it is, but for
// a call before each vertex that it emits. The new entry point is
//
//	record = which vertex, point or pixel this is
//	main()
//	copy()
func (h *Harness) capture() error {
	c, err := h.planCapture()
	if c == nil {
		return err
	}
	w := &instrumenter{coder: newCoder(h.Subject.Clone()), Capture: c, inputs: h.Inputs}
	w.entry = ir.EntryPoint{Inst: w.Counterpart(h.Entry.Inst)}
	w.record, w.ends = w.variable(spv.StorageClassPrivate, w.word), w.variable(spv.StorageClassPrivate, w.word)
	w.declareBuffer()
	if err := w.copyOutputs(); err != nil {
		return err
	}
	w.wrap(w.endFunction())
	h.Subject, h.Entry, h.Capture = w.Module, w.entry, c
	return nil
}

// planCapture returns nil if there is nothing to capture.
func (h *Harness) planCapture() (*Capture, error) {
	f, in := h.Face, h.Inputs
	c := &Capture{Stage: f.Stage, Records: in.Vertices}
	outputs := slices.Concat(f.Outputs, f.OtherOutputs)
	switch vertices, _ := shaderio.Mode(h.Entry, spv.ExecutionModeOutputVertices); f.Stage {
	case spv.ExecutionModelGLCompute:
		return nil, nil
	case spv.ExecutionModelTessellationControl:
		c.Records = vertices
	case spv.ExecutionModelTessellationEvaluation:
		c.Records = len(in.Ports[tessCoordPort]) / shaderio.RowBytes
	case spv.ExecutionModelGeometry:
		invocations, _ := shaderio.Mode(h.Entry, spv.ExecutionModeInvocations)
		_, points := shaderio.Mode(h.Entry, spv.ExecutionModeOutputPoints)
		c.PerInvocation, c.MakesStrips, c.Records = vertices, !points, min(vertices*max(invocations, 1), math.MaxInt32)
	case spv.ExecutionModelFragment:
		masks := slices.ContainsFunc(outputs, func(v shaderio.Varying) bool {
			return v.BuiltIn == spv.BuiltInSampleMask
		})
		outputs = slices.DeleteFunc(outputs, func(v shaderio.Varying) bool { return v.Port != fragDepthPort })
		c.Records, c.ShowsKept = in.Frame[0]*in.Frame[1], len(f.Outputs) == 0 && !masks
		if len(outputs) == 0 && !c.ShowsKept {
			return nil, nil
		}
	}
	for _, v := range outputs {
		isNarrowOrWide := func(other shaderio.Varying) bool { return other.Port == v.Port && other.Number.Width != 32 }
		if slices.Contains(c.Ports, v.Port) || slices.ContainsFunc(outputs, isNarrowOrWide) ||
			v.Kind == shaderio.ByBuiltIn && (!mayAccess(h.Entry, v.BuiltIn) || isIdleMember(h.Subject, v.BuiltIn)) {
			continue
		}
		if c.Ports = append(c.Ports, v.Port); v.Patch {
			c.OfPatch = append(c.OfPatch, v.Port)
		}
	}
	for _, r := range f.Resources {
		if r.Slot.Set == 0 {
			c.Slot.Binding = r.Slot.Binding + 1
		}
	}
	if c.Records < 1 || c.Bytes() > shaderio.MaxBytes {
		return nil, fmt.Errorf("its outputs take no room, or more than %d MiB", shaderio.MaxBytes>>20)
	}
	return c, nil
}

// isIdleMember reports whether an output block has a built-in that no code touches, as gl_PerVertex often does.
func isIdleMember(m *ir.Module, b spv.BuiltIn) (isIdle bool) {
	for v := range m.Section(ir.Globals) {
		if v.Op() != spv.OpVariable || v.Type().Storage() != spv.StorageClassOutput {
			continue
		}
		block, index := v.Type().Pointee(), 1 // which operand of an access chain picks the member
		if block.Op() == spv.OpTypeArray {
			block, index = block.Elem(0), 2
		}
		for d := range m.Decorations(block.ID()) {
			if d.Kind != spv.DecorationBuiltIn || spv.BuiltIn(d.Args[0]) != b {
				continue
			}
			for use := range m.Uses(v.ID()) {
				member, isPicked := use.User.ArgDef(index).ScalarValue()
				if use.User.Function().Exists() && (!use.User.IsPlainChain() || !isPicked || int(member) == d.Member) {
					return false
				}
			}
			isIdle = v.NumArgs() == 1 // and so it has no initialiser
		}
	}
	return isIdle
}

// A coder adds functions without parameters or results to a module.
type coder struct {
	ir.Builder
	void, word ir.ID
	code       []spv.Instruction // of the function being written, after its first label
}

func newCoder(m *ir.Module) *coder {
	b := ir.Builder{Module: m}
	return &coder{Builder: b, void: b.Intern(spv.OpTypeVoid, 0), word: b.Unsigned(32)}
}

func (c *coder) do(op spv.Op, args ...ir.ID) { c.code = append(c.code, ir.Make(op, 0, 0, args...)) }

func (c *coder) value(op spv.Op, typ ir.ID, args ...ir.ID) ir.ID {
	id := c.Fresh()
	c.code = append(c.code, ir.Make(op, typ, id, args...))
	return id
}

func (c *coder) label(id ir.ID) { c.code = append(c.code, ir.Make(spv.OpLabel, 0, id)) }

// endFunction adds what has been written as a function, and returns it.
func (c *coder) endFunction() ir.ID {
	if !c.code[len(c.code)-1].Op.IsTerminator() {
		c.do(spv.OpReturn)
	}
	c.do(spv.OpFunctionEnd)
	id, typ := c.Fresh(), c.Intern(spv.OpTypeFunction, 0, uint32(c.void))
	head := []spv.Instruction{ir.Raw(spv.OpFunction, c.void, id, 0, uint32(typ)), ir.Make(spv.OpLabel, 0, c.Fresh())}
	if _, err := c.AddFunction(append(head, c.code...)); err != nil {
		panic(err) // the code is Refract's own
	}
	c.code = nil
	return id
}

// An instrumenter writes the code that fills a capture.
type instrumenter struct {
	*coder
	*Capture
	inputs               *shaderio.Inputs
	entry                ir.EntryPoint
	buffer, record, ends ir.ID // variables
}

func (w *instrumenter) variable(storage spv.StorageClass, typ ir.ID) ir.ID {
	id := w.Declare(ir.Raw(spv.OpVariable, w.Pointer(storage, typ), w.Fresh(), uint32(storage))).ID()
	if storage == spv.StorageClassInput || w.Version() >= spv.V1_4 {
		w.entry.AppendArgs(id)
	}
	return id
}

func (w *instrumenter) declareBuffer() {
	storage, decoration := spv.StorageClassStorageBuffer, spv.DecorationBlock
	if w.Version() < spv.V1_3 {
		storage, decoration = spv.StorageClassUniform, spv.DecorationBufferBlock
	}
	array := w.Declare(ir.Make(spv.OpTypeRuntimeArray, 0, w.Fresh(), w.word)).ID()
	block := w.Declare(ir.Make(spv.OpTypeStruct, 0, w.Fresh(), array)).ID()
	w.Decorate(array, spv.DecorationArrayStride, 4)
	w.Decorate(block, decoration)
	w.End(ir.Annotations).Add(ir.Raw(spv.OpMemberDecorate, 0, 0, uint32(block), 0, uint32(spv.DecorationOffset), 0))
	w.buffer = w.variable(storage, block)
	w.Decorate(w.buffer, spv.DecorationDescriptorSet, w.Slot.Set)
	w.Decorate(w.buffer, spv.DecorationBinding, w.Slot.Binding)
}

// asWord returns the bits of a number of 32.
func (w *instrumenter) asWord(typ, value ir.ID) ir.ID {
	if typ == w.word {
		return value
	}
	return w.value(spv.OpBitcast, w.word, value)
}

func (w *instrumenter) isBelow(value ir.ID, limit int) ir.ID {
	return w.value(spv.OpULessThan, w.Intern(spv.OpTypeBool, 0), value, w.Index(limit))
}

// copyOutputs writes the function that fills one record.
func (w *instrumenter) copyOutputs() error {
	// The record is in range whenever the run is defined. Clamping keeps any other run off other memory.
	loaded := w.value(spv.OpLoad, w.word, w.record)
	record := w.value(spv.OpSelect, w.word, w.isBelow(loaded, w.Records), loaded, w.Index(w.Records-1))
	first := w.value(spv.OpIMul, w.word, record, w.Index(shaderio.RowBytes/4))
	put := func(word int, value ir.ID) {
		pointer, index := w.Pointer(w.TypeOf(w.buffer).Storage(), w.word),
			w.value(spv.OpIAdd, w.word, first, w.Index(word))
		w.do(spv.OpStore, w.value(spv.OpAccessChain, pointer, w.buffer, w.Index(0), index), value)
	}
	put(0, w.Index(1))
	put(1, w.value(spv.OpLoad, w.word, w.ends))
	for _, v := range slices.Collect(w.Section(ir.Globals)) {
		if v.Op() != spv.OpVariable || v.Type().Storage() != spv.StorageClassOutput || !w.entry.Lists(v.ID()) {
			continue
		}
		if err := w.copyVariable(v, record, put); err != nil {
			return err
		}
	}
	w.do(spv.OpStore, w.record, w.value(spv.OpIAdd, w.word, loaded, w.Index(1)))
	return nil
}

func (w *instrumenter) copyVariable(v ir.Inst, record ir.ID, put func(word int, value ir.ID)) error {
	isFixed := true
	layouts := shaderio.NewLayouts(func(length ir.Inst) int {
		isFixed = isFixed && length.Op() == spv.OpConstant
		return int(min(length.Word(0), math.MaxInt32))
	})
	d, err := shaderio.DescribeStageVariable(v, w.Stage, layouts)
	if err != nil || !isFixed {
		return errors.New("the size of an output depends on a specialisation constant")
	}
	l, path := layouts.Packed(v.Type().Pointee()), []ir.ID{v.ID()}
	if d.Items > 0 {
		l, path = l.Elem, append(path, record)
	}
	paths := w.scalarPaths(l, path)
	for _, part := range d.Parts {
		if port := slices.Index(w.Ports, part.Port); port >= 0 {
			typ := w.NumberType(part.Number).ID()
			for i, path := range paths[:part.Count] {
				scalar := w.value(spv.OpLoad, typ,
					w.value(spv.OpAccessChain, w.Pointer(spv.StorageClassOutput, typ), path...))
				put(w.Offset(port)/4+part.Word(i), w.asWord(typ, scalar))
			}
		}
		paths = paths[part.Count:]
	}
	return nil
}

// scalarPaths returns the operands of an access chain to each scalar of what path leads to.
func (w *instrumenter) scalarPaths(l *shaderio.Layout, path []ir.ID) (paths [][]ir.ID) {
	if l.Scalars > 0 && l.Elem == nil && l.Members == nil {
		return [][]ir.ID{path}
	}
	for i := 0; l.Scalars > 0 && i < max(l.Count, len(l.Members)); i++ {
		part, _ := l.Part(i)
		paths = append(paths, w.scalarPaths(part, append(slices.Clip(path), w.Index(i)))...)
	}
	return paths
}

// input returns the components of a built-in, which it declares if the shader does not.
func (w *instrumenter) input(b spv.BuiltIn, floats int) (components []ir.ID) {
	var variable ir.ID
	for v := range w.Section(ir.Globals) {
		if found, is := w.Decoration(v.ID(), ir.NoMember, spv.DecorationBuiltIn); is && spv.BuiltIn(found) == b &&
			w.entry.Lists(v.ID()) {
			variable = v.ID()
		}
	}
	typ, float := w.word, w.Intern(spv.OpTypeFloat, 0, 32)
	if floats > 0 {
		typ = w.Intern(spv.OpTypeVector, 0, uint32(float), uint32(floats))
	}
	if variable == 0 {
		variable = w.variable(spv.StorageClassInput, typ)
		w.Decorate(variable, spv.DecorationBuiltIn, uint32(b))
	}
	if typ = w.TypeOf(variable).Pointee().ID(); floats == 0 {
		return []ir.ID{w.asWord(typ, w.value(spv.OpLoad, typ, variable))}
	}
	for i := range floats {
		pointer := w.value(spv.OpAccessChain, w.Pointer(spv.StorageClassInput, float), variable, w.Index(i))
		components = append(components, w.value(spv.OpLoad, float, pointer))
	}
	return components
}

// firstRecord returns the record of this invocation, or the first of a geometry shader's.
func (w *instrumenter) firstRecord() ir.ID {
	switch w.Stage {
	case spv.ExecutionModelVertex:
		return w.value(spv.OpISub, w.word, w.input(spv.BuiltInVertexIndex, 0)[0], w.Index(w.inputs.FirstVertex))
	case spv.ExecutionModelFragment:
		at := w.input(spv.BuiltInFragCoord, 4)
		x, y := w.value(spv.OpConvertFToU, w.word, at[0]), w.value(spv.OpConvertFToU, w.word, at[1])
		return w.value(spv.OpIAdd, w.word, w.value(spv.OpIMul, w.word, y, w.Index(w.inputs.Frame[0])), x)
	case spv.ExecutionModelTessellationEvaluation:
		return w.findPoint()
	}
	return w.value(spv.OpIMul, w.word, w.input(spv.BuiltInInvocationId, 0)[0], w.Index(max(w.PerInvocation, 1)))
}

// findPoint returns the row of the inputs that equals TessCoord, or else their count.
func (w *instrumenter) findPoint() ir.ID {
	boolean, float := w.Intern(spv.OpTypeBool, 0), w.Intern(spv.OpTypeFloat, 0, 32)
	coordinates, record := w.input(spv.BuiltInTessCoord, 3), w.Index(w.Records)
	for row := range w.Records {
		matches := w.Constant(boolean, 1)
		for i, x := range coordinates {
			given := w.Constant(float, uint64(wordAt(w.inputs.Ports[tessCoordPort], row, i)))
			matches = w.value(spv.OpLogicalAnd, boolean, matches, w.value(spv.OpFOrdEqual, boolean, x, given))
		}
		record = w.value(spv.OpSelect, w.word, matches, w.Index(row), record)
	}
	return record
}

// wrap writes the new entry point, given the function that fills a record.
func (w *instrumenter) wrap(copier ir.ID) {
	main, record := w.entry.Main(), w.firstRecord()
	w.do(spv.OpStore, w.record, record)
	w.do(spv.OpStore, w.ends, w.Index(0))
	if w.Stage == spv.ExecutionModelTessellationEvaluation { // on other points the shader may be undefined
		isGiven, given, other := w.isBelow(record, w.Records), w.Fresh(), w.Fresh()
		w.code = append(w.code, ir.Raw(spv.OpSelectionMerge, 0, 0, uint32(given), 0))
		w.do(spv.OpBranchConditional, isGiven, given, other)
		w.label(other)
		w.do(spv.OpReturn)
		w.label(given)
	}
	w.value(spv.OpFunctionCall, w.void, main.ID())
	if w.Stage == spv.ExecutionModelTessellationControl { // any invocation may write any output of the patch
		w.do(spv.OpControlBarrier, w.Index(int(spv.ScopeWorkgroup)), w.Index(int(spv.ScopeInvocation)), w.Index(0))
	}
	if w.Stage == spv.ExecutionModelGeometry {
		w.copyAtEachVertex(main, copier)
	} else {
		w.value(spv.OpFunctionCall, w.void, copier)
	}
	w.enterAt(w.endFunction())
}

func (w *instrumenter) copyAtEachVertex(main ir.Function, copier ir.ID) {
	for _, in := range slices.Collect(ir.WithCallees(main.Descendants())) {
		switch in.Op() {
		case spv.OpEmitVertex:
			w.Emit(in.Before(), spv.OpFunctionCall, w.void, copier)
		case spv.OpEndPrimitive:
			ends := w.Emit(in.Before(), spv.OpLoad, w.word, w.ends)
			in.Before().Add(ir.Make(spv.OpStore, 0, 0, w.ends,
				w.Emit(in.Before(), spv.OpIAdd, w.word, ends, w.Index(1))))
		}
	}
}

// enterAt moves the entry point to a function. It also asks for equal spacing, which makes the points of the inputs.
func (w *instrumenter) enterAt(function ir.ID) {
	for _, in := range slices.Collect(w.Section(ir.Modes)) {
		if in.Arg(0) != w.entry.Main().ID() {
			continue
		}
		in.SetArg(0, function)
		if mode := spv.ExecutionMode(in.Word(1)); mode == spv.ExecutionModeSpacingFractionalEven ||
			mode == spv.ExecutionModeSpacingFractionalOdd {
			in.Rewrite(ir.Raw(spv.OpExecutionMode, 0, 0, uint32(function), uint32(spv.ExecutionModeSpacingEqual)))
		}
	}
	w.entry.SetArg(1, function)
}
