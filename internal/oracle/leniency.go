package oracle

import (
	"maps"
	"slices"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
)

// lookPast reports whether the invalid output in v breaks only a rule that leaves its meaning alone.
// The symptom is then named for that rule, however the validator words it.
func (o Oracle) lookPast(v *Verdict) bool {
	last := len(v.Symptoms) - 1
	if o.Target.Harmless == nil || last < 0 || !v.Symptoms[last].OfValidator {
		return false
	}
	rule := o.Target.Harmless.FindString(v.Symptoms[last].Detail)
	if rule != "" {
		v.Symptoms[last].Rule = rule
	}
	return rule != ""
}

// inputsOf returns the inputs on which an output of the target is run.
func (o Oracle) inputsOf(output *ir.Module, inputs *shaderio.Inputs) *shaderio.Inputs {
	if !o.Target.ReadsWholeRows {
		return inputs
	}
	face, err := shaderio.Reflect(output)
	if err != nil {
		return inputs
	}
	const row = 16
	padded := *inputs
	padded.Buffers = maps.Clone(inputs.Buffers)
	for _, r := range face.Resources {
		if data, given := inputs.Buffers[r.Slot]; given && r.Kind == shaderio.UniformBuffer {
			padded.Buffers[r.Slot] = slices.Concat(data, make([]byte, -len(data)&(row-1)))
		}
	}
	return &padded
}
