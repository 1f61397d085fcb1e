package facts

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
)

// UniformElement names a scalar in a uniform buffer.
type UniformElement struct {
	Set     uint32   `wire:"1,descriptor_set"`
	Binding uint32   `wire:"2,binding"`
	Path    []uint32 `wire:"3,index"`
}

// A Uniform is an element whose value is the same in every run.
type Uniform struct {
	Element  UniformElement
	Words    []uint32
	Variable ir.ID
	Type     ir.ID
}

// AddUniform records the value of an element, or says why that cannot be used.
func (s *Set) AddUniform(e UniformElement, words []uint32) error {
	var variables []ir.Inst
	for in := range s.m.Section(ir.Globals) {
		if in.Op() == spv.OpVariable && in.Type().Storage() == spv.StorageClassUniform {
			set, hasSet := s.m.Decoration(in.ID(), ir.NoMember, spv.DecorationDescriptorSet)
			binding, hasBinding := s.m.Decoration(in.ID(), ir.NoMember, spv.DecorationBinding)
			if hasSet && hasBinding && set == e.Set && binding == e.Binding {
				variables = append(variables, in)
			}
		}
	}
	if len(variables) != 1 {
		return fmt.Errorf("%d uniform buffers have set %d and binding %d", len(variables), e.Set, e.Binding)
	}
	typ := variables[0].Type().Pointee().At(e.Path)
	switch n := typ.Number(); {
	case !typ.IsInt() && (!typ.IsFloat() || n.Width < 32):
		return fmt.Errorf("element %v is not an integer or a 32- or 64-bit float", e.Path)
	case len(words) != n.Words():
		return fmt.Errorf("element %v takes %d words, not %d", e.Path, n.Words(), len(words))
	case typ.IsFloat() && !(math.Abs(n.Float(n.Bits(words))) <= math.MaxFloat64):
		return errors.New("the value is not finite")
	}
	s.uniforms = append(s.uniforms, Uniform{e, words, variables[0].ID(), typ.ID()})
	return nil
}

// Uniforms returns the known elements in the order in which they were added.
func (s *Set) Uniforms() []Uniform { return s.uniforms }

// Uniform returns the first fact about e.
func (s *Set) Uniform(e UniformElement) (Uniform, bool) {
	for _, u := range s.uniforms {
		if u.Element.Set == e.Set && u.Element.Binding == e.Binding && slices.Equal(u.Element.Path, e.Path) {
			return u, true
		}
	}
	return Uniform{}, false
}
