package llvm

import (
	"slices"
	"strings"

	"github.com/refract/refract/internal/casts/form"
	"github.com/refract/refract/internal/casts/ranges"
)

// narrowsSize reports whether in cuts a size or an index from 64 bits to 32.
func narrowsSize(in ref) bool {
	if in.opcode() != opTrunc || scalarType(in.typ()) != ranges.Int32 ||
		scalarType(in.operand(0).typ()) != ranges.Int64 {
		return false
	}
	return form.IsSize(in.operand(0), derivation, func() bool {
		return slices.ContainsFunc(consumers(in), func(user ref) bool {
			return slices.ContainsFunc(user.users(), func(next ref) bool { return next.opcode() == opGetElementPtr })
		})
	})
}

func derivation(v ref) (d form.Derivation[ref]) {
	switch op := v.opcode(); {
	case scalarType(v.typ()) != ranges.Int64:
	case v.valueKind() == constantInt:
		d.Hashes = form.IsHashFactor(int64(v.get("ConstIntGetSExtValue").p))
	case op == opLoad && v.operand(0).uncast().opcode() == opAlloca:
		for _, user := range v.operand(0).users() {
			if user.opcode() == opStore {
				d.Operands = append(d.Operands, user.operand(0))
			}
		}
	case op == opSelect:
		d.Operands = v.operands()[1:]
	case op == opCall:
		name, _ := demangle(v.get("GetCalledValue").name())
		d.Launch = strings.HasPrefix(strings.TrimPrefix(name, "__ockl_"), "get_")
	case op.operation() != ranges.NoOp:
		d.Op, d.Operands = op.operation(), v.operands()
	}
	return d
}

// consumers returns the instructions that use v, directly or through local variables.
func consumers(v ref) (found []ref) {
	const maxCopies = 32
	copies := []ref{v}
	for i := 0; i < len(copies) && i < maxCopies; i++ {
		for _, user := range copies[i].users() {
			if user.opcode() != opStore || user.operand(1).uncast().opcode() != opAlloca {
				found = append(found, user)
				continue
			}
			for _, load := range user.operand(1).users() {
				if load.opcode() == opLoad && !slices.Contains(copies, load) {
					copies = append(copies, load)
				}
			}
		}
	}
	return found
}

// A signOfUse is the sign that a program reads an integer with.
type signOfUse int

const (
	unknownUse signOfUse = iota
	unsignedUse
	signedUse
)

// signOfResult tells the sign of an integer from what is done with it, since its type has none.
func signOfResult(v ref) (sign signOfUse) {
	for _, user := range consumers(v) {
		switch user.opcode() {
		case opSExt, opSDiv, opSRem, opAShr, opSIToFP:
			return signedUse
		case opZExt, opUDiv, opURem, opLShr, opUIToFP:
			sign = unsignedUse
		case opICmp:
			if less, _ := predicate(user); less == ranges.SLess {
				return signedUse
			}
		}
	}
	return sign
}
