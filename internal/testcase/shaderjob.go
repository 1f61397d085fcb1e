package testcase

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/refract/refract/internal/files"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// A jobEntry is one value of a GraphicsFuzz shader job: a uniform, or "$compute".
type jobEntry struct {
	Func         string
	Args         []any
	Binding      *uint32
	PushConstant bool `json:"push_constant"`

	Groups [3]int `json:"num_groups"`
	Buffer *struct {
		Binding uint32
		Fields  []struct{ Data []any }
	}
}

// readShaderJob takes the inputs that a job gives. JSON of any other shape gives none.
func (c *Case) readShaderJob(text []byte) error {
	if !bytes.Contains(text, []byte(`"func"`)) && !bytes.Contains(text, []byte(`"$compute"`)) {
		return nil
	}
	var job map[string]jobEntry
	if err := json.Unmarshal(text, &job); err != nil {
		return files.JSONError(text, err)
	}
	f, unsupported := shaderio.Reflect(c.Module)
	if unsupported != nil {
		return nil //nolint:nilerr // a shader that cannot be run has no use for inputs
	}
	if size := job["resolution"].Args; len(size) >= 2 {
		width, _ := size[0].(float64)
		height, _ := size[1].(float64)
		c.Given.Frame = shaderio.FrameFor(int(width), int(height))
	}
	made, err := f.MakeInputs(0, shaderio.Settings{Frame: c.Given.Frame})
	if err != nil {
		return err
	}
	c.Given.Buffers = map[shaderio.Slot]shaderio.Bytes{}
	for _, name := range slices.Sorted(maps.Keys(job)) {
		if name == "$compute" {
			err = c.setCompute(f, made, job[name])
		} else {
			err = c.setUniform(f, made, name, job[name])
		}
		if err != nil {
			return fmt.Errorf("%q: %w", name, err)
		}
	}
	return nil
}

// setUniform finds a uniform by its name, or else by its binding. One that is not
// there was unused, or is a texture.
func (c *Case) setUniform(f *shaderio.Interface, made *shaderio.Inputs, name string, u jobEntry) error {
	if len(u.Args) == 0 {
		return nil
	}
	for _, r := range f.Resources {
		if r.Kind != shaderio.UniformBuffer {
			continue
		}
		if member, found := memberOf(r.Layout, name, u.Binding != nil &&
			r.Slot == shaderio.Slot{Binding: *u.Binding}); found {
			c.Given.Buffers[r.Slot] = made.Buffers[r.Slot]
			return fill(made.Buffers[r.Slot], member, u.Args)
		}
	}
	if member, found := memberOf(f.PushConstants, name, u.PushConstant); found {
		c.Given.PushConstants = made.PushConstants
		return fill(made.PushConstants, member, u.Args)
	}
	return nil
}

// memberOf returns the named member of a block, or its only one if the block is known to be right.
func memberOf(block *shaderio.Layout, name string, isRight bool) (member shaderio.Member, found bool) {
	if block == nil {
		return member, false
	}
	for note := range block.Type.Module().Notes(block.Type.ID()) {
		if i := int(note.User.Word(1)); note.User.Op() == spv.OpMemberName && i < len(block.Members) &&
			spv.String(note.User.Args()[2:]) == name {
			return block.Members[i], true
		}
	}
	if isRight && len(block.Members) == 1 {
		return block.Members[0], true
	}
	return member, false
}

func (c *Case) setCompute(f *shaderio.Interface, made *shaderio.Inputs, job jobEntry) error {
	if err := c.setGroups(job.Groups); err != nil || job.Buffer == nil {
		return err
	}
	slot := shaderio.Slot{Binding: job.Buffer.Binding}
	i := slices.IndexFunc(f.Resources, func(r shaderio.Resource) bool {
		return r.Slot == slot && r.Kind == shaderio.StorageBuffer
	})
	if i < 0 || len(f.Resources[i].Layout.Members) != len(job.Buffer.Fields) {
		return fmt.Errorf("the shader has no buffer of %d fields at binding %d", len(job.Buffer.Fields), slot.Binding)
	}
	data := made.Buffers[slot]
	for j, member := range f.Resources[i].Layout.Members {
		values := job.Buffer.Fields[j].Data
		if member.Type.Op() == spv.OpTypeRuntimeArray {
			size := member.Offset + len(values)/max(member.Elem.Scalars, 1)*member.Stride
			if size > shaderio.MaxBytes {
				return errTooLarge
			}
			data = append(data[:member.Offset:member.Offset], make([]byte, size-member.Offset)...)
		}
		if err := fill(data, member, values); err != nil {
			return fmt.Errorf("field %d: %w", j, err)
		}
	}
	c.Given.Buffers[slot] = data
	return nil
}

var errTooLarge = fmt.Errorf("the buffers have more than %d MiB", shaderio.MaxBytes>>20)

// fill writes values into the scalars of a member, in order.
func fill(data shaderio.Bytes, member shaderio.Member, values []any) (err error) {
	length, next := 0, 0
	if member.Elem != nil {
		length = len(values) / max(member.Elem.Scalars, 1)
	}
	member.Walk(member.Offset, length, func(offset int, n spv.Number) {
		if next++; next > len(values) || offset+int(n.Width)/8 > len(data) {
			return
		}
		x, isNumber := values[next-1].(float64)
		if truth, isBool := values[next-1].(bool); truth {
			x = 1
		} else if !isNumber && !isBool {
			err = fmt.Errorf("value %d is not a number", next)
		}
		data.Put(offset, n, bitsOf(x, n))
	})
	if next != len(values) {
		return fmt.Errorf("%d values are given, and the shader takes %d", len(values), next)
	}
	return err
}

func bitsOf(x float64, n spv.Number) uint64 {
	if n.Encoding == spv.Float {
		return shaderio.FloatBits(x, n.Width)
	}
	return uint64(int64(x))
}
