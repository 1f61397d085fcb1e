package testcase

import (
	"errors"
	"slices"

	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// A Capture is a storage buffer into which a shader copies what it hands to the next
// stage. Transform feedback would need no extra code, but many devices lack it, and it
// cannot see a control shader's outputs or tell which point of a patch a vertex is.
//
// The buffer has so many records, and holds one row of each for the marks, and then
// for each port in turn. A mark is 1 if the record was written, and then how often a
// geometry shader had ended its strip.
type Capture struct {
	Slot    shaderio.Slot
	Stage   spv.ExecutionModel
	Records int // one for each vertex, point of the domain, or pixel
	Ports   []shaderio.Port
	OfPatch []shaderio.Port // those of them that are the same in every record

	ShowsKept     bool // whether the marks are a fragment shader's [shaderio.Kept]
	PerInvocation int  // the records that each invocation of a geometry shader may fill
	MakesStrips   bool // which one that emits points does not
}

// Bytes returns the size of the buffer, which must start as zeros.
func (c *Capture) Bytes() int { return c.Offset(len(c.Ports)) }

// Offset returns where the rows of port i begin.
func (c *Capture) Offset(i int) int { return (i + 1) * c.Records * shaderio.RowBytes }

// Read returns the ports that a run left in the buffer. An error says that the device
// did not run the shader where the interpreter does.
func (c *Capture) Read(buffer shaderio.Bytes) (map[shaderio.Port]shaderio.Bytes, error) {
	ports := map[shaderio.Port]shaderio.Bytes{}
	var records []int
	for record := range c.Records {
		switch isWritten := wordAt(buffer, record, 0) != 0; {
		case !isWritten && c.Stage == spv.ExecutionModelTessellationEvaluation:
			return nil, errors.New("the device's tessellator does not make the points of the inputs")
		case isWritten || c.Stage != spv.ExecutionModelGeometry:
			records = append(records, record)
		}
	}
	for i, port := range c.Ports {
		rows := shaderio.Bytes{}
		for _, record := range records {
			rows = append(rows, buffer[c.Offset(i)+record*shaderio.RowBytes:][:shaderio.RowBytes]...)
		}
		if ports[port] = rows; slices.Contains(c.OfPatch, port) {
			ports[port] = rows[:shaderio.RowBytes]
		}
	}
	if c.ShowsKept {
		ports[shaderio.Kept] = buffer[:c.Offset(0)]
	}
	if c.Stage == spv.ExecutionModelGeometry {
		ports[shaderio.Emitted] = c.emitted(buffer, records)
	}
	return ports, nil
}

// emitted numbers the strips as [shaderio.Emitted] does, where ending an empty one changes nothing.
func (c *Capture) emitted(buffer shaderio.Bytes, records []int) shaderio.Bytes {
	rows, strip := make(shaderio.Bytes, len(records)*shaderio.RowBytes), 0
	for i, record := range records {
		if record%c.PerInvocation == 0 {
			strip = 0
		} else if c.MakesStrips && wordAt(buffer, record, 1) != wordAt(buffer, record-1, 1) {
			strip++
		}
		rows.Put(i*shaderio.RowBytes, uint32Number, uint64(record/c.PerInvocation))
		rows.Put(i*shaderio.RowBytes+8, uint32Number, uint64(strip))
	}
	return rows
}
