package spv

import (
	"errors"
	"fmt"
	"math/bits"
)

// A Context answers what an instruction's own words do not tell about its form.
type Context interface {
	// Number returns the scalar numeric type that id is, or that it has.
	Number(id ID) Number
	// ExtSet returns the set that id imports, or nil.
	ExtSet(id ID) *ExtSet
}

// A pattern is the operands that an instruction may still have. Reading binary
// and reading text both walk one.
type pattern struct {
	now   []param
	later [][]param // what to go on with once now is used up, last first
}

func (p *pattern) reset(params []param) { p.now, p.later = params, p.later[:0] }

// insert makes params come next.
func (p *pattern) insert(params []param) {
	if len(params) > 0 {
		p.later = append(p.later, p.now)
		p.now = params
	}
}

// next takes the next operand's kind, which is zero if there can be none.
func (p *pattern) next() (kind Kind, required bool) {
	for len(p.now) == 0 {
		last := len(p.later) - 1
		if last < 0 {
			return 0, false
		}
		p.now, p.later = p.later[last], p.later[:last]
	}
	first := p.now[0]
	if first.count != repeated {
		p.now = p.now[1:]
	}
	kind = first.kind
	if pair := kinds[kind].pair; pair != nil {
		p.insert(pair[1:])
		kind = pair[0].kind
	}
	return kind, first.count == once
}

var anyIDs = []param{{KindIdRef, repeated}}

// follow adds the operands that come with the last of args, which is of the given kind.
func (p *pattern) follow(kind Kind, args []uint32, ctx Context) error {
	value := args[len(args)-1]
	switch info := &kinds[kind]; {
	case info.category == categoryValueEnum:
		return p.followEnumerant(kind, value)
	case info.category == categoryBitEnum:
		// Lower bits' operands come first, so they are inserted last.
		for value != 0 {
			bit := uint32(1) << (bits.Len32(value) - 1)
			if err := p.followEnumerant(kind, bit); err != nil {
				return err
			}
			value ^= bit
		}
	case kind == KindLiteralSpecConstantOpInteger:
		if value > 0xffff || !Op(value).HasType() || Op(value) == OpSpecConstantOp {
			return fmt.Errorf("opcode %d cannot make a constant", value)
		}
		p.reset(Op(value).info().params)
	case kind == KindLiteralExtInstInteger:
		set, err := extSetOf(args, ctx)
		if err != nil {
			return err
		}
		if t := termByValue(set.insts, value); t != nil && !set.onlyIDs() {
			p.reset(t.params)
		} else if set.onlyIDs() {
			p.reset(anyIDs)
		} else {
			return fmt.Errorf("%s has no instruction %d", set.name, value)
		}
	}
	return nil
}

func (p *pattern) followEnumerant(kind Kind, value uint32) error {
	t := termByValue(kinds[kind].enumerants, value)
	if t == nil {
		return fmt.Errorf("%d is not a known %v", value, kind)
	}
	p.insert(t.params)
	return nil
}

func extSetOf(args []uint32, ctx Context) (*ExtSet, error) {
	set := ctx.ExtSet(ID(args[0]))
	if set == nil {
		return nil, fmt.Errorf("%v is not the import of a known instruction set", ID(args[0]))
	}
	return set, nil
}

// literalType returns the type of a numeric literal of in, of which at least
// the operands before the literal are filled in.
func literalType(in *Instruction, kind Kind, ctx Context) (Number, error) {
	switch {
	case kind == KindLiteralFloat:
		return Number{Float, 32}, nil
	case kind == KindLiteralContextDependentNumber:
		if n := ctx.Number(in.Type); n.Width != 0 {
			return n, nil
		}
		return Number{}, fmt.Errorf("%v is not a scalar numeric type of at most 64 bits", in.Type)
	case in.Op == OpSwitch:
		if n := ctx.Number(ID(in.Args[0])); n.IsInteger() {
			return n, nil
		}
		return Number{}, fmt.Errorf("selector %v is not an integer defined earlier", ID(in.Args[0]))
	}
	return Number{Unsigned, 32}, nil
}

func (k Kind) isNumber() bool {
	return k == KindLiteralInteger || k == KindLiteralFloat || k == KindLiteralContextDependentNumber
}

// An Operand is a run of an instruction's Args.
type Operand struct {
	Kind       Kind
	Number     Number // the type of a numeric literal
	Start, End int
}

// A Splitter divides instructions into operands. Its zero value is ready.
type Splitter struct {
	pattern  pattern
	operands []Operand
}

// Split returns in's operands after the result, or how they break the grammar.
// The next call overwrites them.
func (s *Splitter) Split(in *Instruction, ctx Context) ([]Operand, error) {
	params, at := in.Op.info().params, 0
	s.operands = s.operands[:0]
	// Most instructions have only ids, and these bring no other operands with them.
	for ; at < len(in.Args) && len(params) > 0 && params[0].kind.IsID(); at++ {
		s.operands = append(s.operands, Operand{Kind: params[0].kind, Start: at, End: at + 1})
		if params[0].count != repeated {
			params = params[1:]
		}
	}
	if at == len(in.Args) && len(params) == 0 {
		return s.operands, nil
	}
	for s.pattern.reset(params); ; {
		kind, required := s.pattern.next()
		switch {
		case at == len(in.Args) && required:
			return nil, fmt.Errorf("its %v operand is missing", kind)
		case at == len(in.Args):
			return s.operands, nil
		case kind == 0:
			return nil, fmt.Errorf("%d words follow its last operand", len(in.Args)-at)
		}
		o := Operand{Kind: kind, Start: at, End: at + 1}
		if !kind.IsID() {
			if err := s.measure(&o, in, ctx); err != nil {
				return nil, err
			}
		}
		s.operands = append(s.operands, o)
		at = o.End
	}
}

// measure completes an operand that is not an id.
func (s *Splitter) measure(o *Operand, in *Instruction, ctx Context) (err error) {
	switch {
	case o.Kind == KindLiteralString:
		if o.End = o.Start + StringWords(in.Args[o.Start:]); o.End == o.Start {
			return errors.New("a string has no end")
		}
	case o.Kind.isNumber():
		if o.Number, err = literalType(in, o.Kind, ctx); err != nil {
			return err
		}
		if o.End = o.Start + o.Number.Words(); o.End > len(in.Args) {
			return fmt.Errorf("a %d-bit literal is cut short", o.Number.Width)
		}
	default:
		return s.pattern.follow(o.Kind, in.Args[:o.End], ctx)
	}
	return nil
}

// history is the Context of a reader that goes through a module in order.
type history struct {
	numbers []Number // by id
	sets    map[ID]*ExtSet
}

func (h *history) Number(id ID) Number {
	if int(id) < len(h.numbers) {
		return h.numbers[id]
	}
	return Number{}
}

func (h *history) ExtSet(id ID) *ExtSet { return h.sets[id] }

// record takes note of an instruction whose operands fit the grammar.
func (h *history) record(in *Instruction) {
	n := h.Number(in.Type)
	switch in.Op {
	case OpTypeInt, OpTypeFloat:
		n = DeclaredNumber(in.Op, in.Args)
	case OpExtInstImport:
		if h.sets == nil {
			h.sets = map[ID]*ExtSet{}
		}
		h.sets[in.Result] = LookupExtSet(String(in.Args))
	}
	if n.Width != 0 {
		if missing := int(in.Result) + 1 - len(h.numbers); missing > 0 {
			h.numbers = append(h.numbers, make([]Number, missing)...)
		}
		h.numbers[in.Result] = n
	}
}
