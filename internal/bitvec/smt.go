package bitvec

import (
	"fmt"
	"strconv"
	"strings"
)

// A Script writes terms of one pool as SMT-LIB. Terms of one bit become booleans.
type Script struct {
	// Define, if set, may give the body of a function, in which the arguments are x0, x1 and so on.
	Define func(call *Term) (body string)
	// Calls are those that have been written, each after its arguments.
	Calls []*Term

	text      strings.Builder
	written   map[*Term]bool
	functions map[string]int
}

func (s *Script) String() string { return s.text.String() }

// Printf adds a command.
func (s *Script) Printf(format string, args ...any) { fmt.Fprintf(&s.text, format+"\n", args...) }

// Assert adds that a boolean holds.
func (s *Script) Assert(t *Term) { s.Printf("(assert %s)", s.Name(t)) }

func sort(width uint8) string {
	if width == 1 {
		return "Bool"
	}
	return fmt.Sprintf("(_ BitVec %d)", width)
}

func literal(bits uint64, width uint8) string {
	if width == 1 {
		return strconv.FormatBool(bits != 0)
	}
	return fmt.Sprintf("(_ bv%d %d)", bits, width)
}

// Name returns the name of t, which it first defines if need be.
func (s *Script) Name(t *Term) string {
	if t.Op == Constant {
		return literal(t.Bits, t.Width)
	}
	name := "t" + strconv.Itoa(t.ID())
	if s.written[t] {
		return name
	}
	if s.written == nil {
		s.written, s.functions = map[*Term]bool{}, map[string]int{}
	}
	s.written[t] = true
	if len(t.Args) == 0 {
		s.Printf("(declare-const %s %s)", name, sort(t.Width))
		if t.span.Most != Ones(t.Width) {
			s.Printf("(assert (bvule %s %s))", name, literal(t.span.Most, t.Width))
		}
	} else {
		args := make([]string, len(t.Args))
		for i, arg := range t.Args {
			args[i] = s.Name(arg)
		}
		s.Printf("(define-fun %s () %s %s)", name, sort(t.Width), s.expression(t, args))
	}
	if t.Op == Call {
		s.Calls = append(s.Calls, t)
	}
	return name
}

// function returns the name of what t calls, which it first declares if need be.
func (s *Script) function(t *Term) string {
	var sorts, params []string
	for i, arg := range t.Args {
		sorts, params = append(sorts, sort(arg.Width)), append(params, fmt.Sprintf("(x%d %s)", i, sort(arg.Width)))
	}
	signature := fmt.Sprint(t.Name, sorts, t.Width)
	number, known := s.functions[signature]
	if !known {
		number = len(s.functions)
		s.functions[signature] = number
		if s.Define != nil && s.Define(t) != "" {
			s.Printf("(define-fun f%d (%s) %s %s)", number, strings.Join(params, " "), sort(t.Width), s.Define(t))
		} else {
			s.Printf("(declare-fun f%d (%s) %s)", number, strings.Join(sorts, " "), sort(t.Width))
		}
	}
	return "f" + strconv.Itoa(number)
}

var operators = [...]string{
	Add: "bvadd", Sub: "bvsub", Mul: "bvmul", UDiv: "bvudiv", URem: "bvurem", SDiv: "bvsdiv", SRem: "bvsrem",
	Shl: "bvshl", LShr: "bvlshr", AShr: "bvashr", And: "bvand", Or: "bvor", Xor: "bvxor",
	Equal: "=", ULess: "bvult", SLess: "bvslt", Select: "ite",
}

func (s *Script) expression(t *Term, args []string) string {
	a, from, to := args[0], t.Args[0].Width, t.Width
	bitAt := func(i uint8) string { return fmt.Sprintf("((_ extract %d %[1]d) %s)", i, a) }
	switch t.Op {
	case Call:
		return fmt.Sprintf("(%s %s)", s.function(t), strings.Join(args, " "))
	case Mul: // a factor with few bits makes a small circuit
		if factor := t.Args[1]; factor.Op == Constant && factor.Bits > SignBit(to) {
			return fmt.Sprintf("(bvneg (bvmul %s %s))", a, literal(-factor.Bits&Ones(to), to))
		}
	case MulHigh:
		return fmt.Sprintf("((_ extract %d %d) (bvmul ((_ zero_extend %[2]d) %s) ((_ zero_extend %[2]d) %[4]s)))",
			2*int(to)-1, to, a, args[1])
	case SignExtend:
		return fmt.Sprintf("((_ sign_extend %d) %s)", to-from, a)
	case Resize:
		switch {
		case to == 1:
			return fmt.Sprintf("(= %s #b1)", bitAt(0))
		case to < from:
			return fmt.Sprintf("((_ extract %d 0) %s)", to-1, a)
		}
		return fmt.Sprintf("((_ zero_extend %d) %s)", to-from, a)
	case Count, Length, Reverse:
		result := literal(0, to)
		for i := range from {
			switch t.Op {
			case Count:
				result = fmt.Sprintf("(bvadd %s ((_ zero_extend %d) %s))", result, to-1, bitAt(i))
			case Length:
				result = fmt.Sprintf("(ite (= %s #b1) %s %s)", bitAt(i), literal(uint64(i)+1, to), result)
			default:
				result = fmt.Sprintf("(concat %s %s)", result, bitAt(i))
			}
		}
		return fmt.Sprintf("((_ extract %d 0) %s)", to-1, result)
	}
	return fmt.Sprintf("(%s %s)", operators[t.Op], strings.Join(args, " "))
}
