package interp

import (
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// A hazard is behaviour that some implementations, or some readings of the
// specifications, leave undefined. It does not end a run, since a compiler that
// brings one about has no bug that its maintainers would own. It makes the run
// uncertain, so that nothing is claimed of it either.

// distrust notes a hazard that may change any output.
func (m *machine) distrust(reason string) {
	m.suspect(reason)
	m.giveUp(reason)
}

// hasDomain reports whether op gives an undefined value for some operands.
func hasDomain(op spv.Op) bool {
	switch op {
	case spv.OpExtInst, spv.OpConvertFToS, spv.OpConvertFToU, spv.OpFRem, spv.OpFMod, spv.OpSRem, spv.OpSMod,
		spv.OpShiftLeftLogical, spv.OpShiftRightLogical, spv.OpShiftRightArithmetic,
		spv.OpBitFieldInsert, spv.OpBitFieldSExtract, spv.OpBitFieldUExtract:
		return true
	}
	return false
}

// watchDomain follows an instruction that may leave its domain. If it does so on
// an operand that is not exact, another execution may stay within it. SPIR-V calls
// a conversion out of range undefined behaviour, though compilers give a mere value.
func (m *machine) watchDomain(in instruction, results, operands []register) {
	if !hasDomain(in.op) {
		return
	}
	fault, converts := blame(in.ID()), in.op == spv.OpConvertFToS || in.op == spv.OpConvertFToU
	m.emit(func() {
		for _, r := range results {
			for _, l := range m.active {
				if r[l].note == fault && (converts || !allExact(operands, l)) {
					m.suspect("an operand is outside the range for which the operation is defined, or may be")
				}
			}
		}
	})
}

func allExact(regs []register, l lane) bool {
	for _, r := range regs {
		if !r[l].Exact() {
			return false
		}
	}
	return true
}

// watchDescriptorIndex requires an index into an array of descriptors to be the
// same in all lanes, unless the chain or what is loaded through it is NonUniform.
func (m *machine) watchDescriptorIndex(chain ir.Inst, index register) {
	if m.module.IsDecorated(chain.ID(), spv.DecorationNonUniform) {
		return
	}
	for use := range m.module.Uses(chain.ID()) {
		if m.module.IsDecorated(use.User.ID(), spv.DecorationNonUniform) {
			return
		}
	}
	regs := []register{index}
	m.emit(func() {
		if !m.agree(regs) {
			m.distrust("invocations may pick different descriptors without NonUniform")
		}
	})
}

// watchViews notes that the variable v is used to reach mem. A compiler may take
// two variables to be apart unless both are Aliased.
func (m *machine) watchViews(mem *memory, v ir.Inst) {
	aliased := m.module.IsDecorated(v.ID(), spv.DecorationAliased)
	if mem.viewed && !mem.readOnly && !(aliased && mem.aliased) {
		m.distrust("two variables that are not Aliased share " + mem.name)
	}
	mem.viewed, mem.aliased = true, aliased
}

// traceDerivative notes, in each lane that executes it, an instruction that takes derivatives.
func (m *machine) traceDerivative(in ir.Inst) {
	id := uint64(in.ID())
	m.emit(func() {
		for _, l := range m.active {
			m.states[l].derivatives = m.states[l].derivatives*0x9e3779b97f4a7c15 + id
		}
	})
}

// watchDerivatives requires all fragments of a primitive to have taken the same
// derivatives. Chosen quads are drawn one by one, and a whole frame at once.
func (m *machine) watchDerivatives() {
	if m.serial == 1 {
		m.frameDerivatives = m.states[0].derivatives
	}
	for l, state := range m.states[:4*len(m.quads)] {
		want := m.states[l&^3].derivatives
		if len(m.inputs.Quads) == 0 {
			want = m.frameDerivatives
		}
		if state.derivatives != want {
			m.suspect("derivatives are taken in control flow that is not uniform")
		}
	}
}

// watchOffset requires the components of a texel or interpolation offset to be
// within what every device supports.
func (m *machine) watchOffset(offset []register, supported func(Value) bool) {
	m.emit(func() {
		for _, r := range offset {
			for _, l := range m.active {
				if !r[l].Exact() || !supported(r[l]) {
					m.distrust("an offset may be beyond the device's limit")
				}
			}
		}
	})
}

func isTexelOffset(v Value) bool { return -8 <= int32(v.bits) && int32(v.bits) <= 7 }

func isInterpolationOffset(v Value) bool {
	x := shaderio.FloatValue(v.bits, 32)
	return -0.5 <= x && x <= 0.5-1.0/16
}
