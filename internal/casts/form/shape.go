package form

import (
	"math"

	"github.com/refract/refract/internal/casts/ranges"
)

// MaxLeaves is the size past which an aggregate is not split into scalars.
const MaxLeaves = 1024

// A Shape is how a type is laid out in memory and split into scalars.
type Shape struct {
	Size   int64
	Leaves []Leaf

	whole   bool // it has parts, but is one opaque leaf
	element *Shape
	length  int64
	fields  []field
}

// A Leaf is one scalar of a shape.
type Leaf struct {
	Type         ranges.Type
	Signs        uint64
	Offset, Size int64
}

type field struct {
	shape  *Shape
	offset int64
	leaf   int
}

// Scalar returns the shape of a single value.
func Scalar(t ranges.Type, size int64, signs uint64) *Shape {
	return &Shape{Size: size, Leaves: []Leaf{{Type: t, Signs: signs, Size: size}}}
}

// Array returns the shape of a vector or an array.
func Array(element *Shape, length int64) *Shape {
	s := &Shape{element: element, length: length}
	s.Size = element.Size * min(length, math.MaxInt64>>8/max(element.Size, 1))
	if length > MaxLeaves || length*int64(len(element.Leaves)) > MaxLeaves {
		return s.unsplit()
	}
	for i := range length {
		s.appendLeaves(element, i*element.Size)
	}
	return s
}

// Struct returns the shape of a struct.
func Struct(fields []*Shape, offsets []int64, size int64) *Shape {
	s := &Shape{Size: size}
	for i, f := range fields {
		s.fields = append(s.fields, field{f, offsets[i], len(s.Leaves)})
		if s.appendLeaves(f, offsets[i]); len(s.Leaves) > MaxLeaves {
			s.whole, s.Leaves = true, nil
		}
	}
	if s.whole {
		return s.unsplit()
	}
	return s
}

func (s *Shape) unsplit() *Shape {
	s.whole, s.Leaves = true, []Leaf{{Size: s.Size}}
	return s
}

func (s *Shape) appendLeaves(part *Shape, offset int64) {
	for _, leaf := range part.Leaves {
		leaf.Offset += offset
		s.Leaves = append(s.Leaves, leaf)
	}
}

// span returns which leaves make up the part at path, if it has leaves of its own.
func (s *Shape) span(path []uint32) (from, to int, ok bool) {
	for _, i := range path {
		switch {
		case s.whole:
			return 0, 0, false
		case int64(i) < s.length:
			from, s = from+int(i)*len(s.element.Leaves), s.element
		case int(i) < len(s.fields):
			from, s = from+s.fields[i].leaf, s.fields[i].shape
		default:
			return 0, 0, false
		}
	}
	return from, from + len(s.Leaves), true
}

// Lanes is a value of any type: one scalar for each leaf of its shape.
type Lanes []Value

// At returns lane i. A single scalar stands for every lane.
func (l Lanes) At(i int) Value {
	switch {
	case len(l) == 1:
		return l[0]
	case i < len(l):
		return l[i]
	}
	return 0
}

// Each returns the value of shape s whose scalars f makes.
func (s *Shape) Each(f func(i int, leaf Leaf) Value) Lanes {
	lanes := make(Lanes, len(s.Leaves))
	for i, leaf := range s.Leaves {
		lanes[i] = f(i, leaf)
	}
	return lanes
}
