package compare

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/refract/refract/internal/bitvec"
	"github.com/refract/refract/internal/semantics"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

var exhaustive = flag.Bool("exhaustive", false, "try every pair of bytes")

// formulas returns each row that has one, by name.
func formulas() map[string]*semantics.Operation {
	rows := map[string]*semantics.Operation{}
	for op := range spv.OpBitCount + 1 {
		if row := semantics.Core(op); row.HasFormula() {
			rows[op.String()] = row
		}
		if row := semantics.GLSL(spv.GLSL(op)); row.HasFormula() {
			rows[spv.LookupExtSet("GLSL.std.450").InstName(uint32(op))] = row
		}
	}
	return rows
}

// The interpreter runs a formula as closures. Z3 gets it simplified, and as text.
func TestZ3AgreesWithTheInterpreter(t *testing.T) {
	random, rules := rand.New(rand.NewPCG(1, 2)), semantics.Rules{NoSignedWrap: true, NoUnsignedWrap: true}
	for name, row := range formulas() {
		pool, q := bitvec.NewPool(), &query{}
		var mismatches []string
		for _, widths := range [][2]uint8{{8, 8}, {16, 16}, {32, 32}, {64, 64}, {32, 8}, {16, 64}} {
			from, to := widths[0], widths[1]
			switch op, _ := row.Opcode(); {
			case row.Comparison.Exists():
				to = 1
			case op.Class() == spv.ClassRelationalLogical:
				from, to = 1, 1
			case op.Class() != spv.ClassConversion && op != spv.OpBitCount:
				to = from
			}
			var x [4]term
			for i := range x {
				x[i] = pool.Call(fmt.Sprint(i), from)
			}
			f := row.Function(rules, spv.Number{Width: to}, spv.Number{Width: from})
			meaning := row.Meaning(rules, to, x[:]...)
			cases := 24
			if *exhaustive && from == 8 {
				cases = 1 << 16
			}
			parts := map[term]bitvec.Func{meaning.Value: f.Value, meaning.Second: f.Second, meaning.Trap: f.Trap,
				meaning.Poison: f.Poison}
			delete(parts, nil)
			for part, run := range parts {
				macro := q.macro(part, x)
				for i := range cases {
					var args [4]uint64
					call := "(" + macro
					for j := range args {
						if args[j] = shaderio.Integer(random, from); cases == 1<<16 && j < 2 {
							args[j] = uint64(i >> (8 * j) & 0xff)
						}
						call += " " + q.Name(pool.Const(args[j], from))
					}
					want := q.Name(pool.Const(run(args[0], args[1], args[2], args[3]), part.Width))
					mismatches = append(mismatches, fmt.Sprintf("(distinct %s) %s)", call, want))
				}
			}
		}
		q.Printf("(assert (or %s))", strings.Join(mismatches, " "))
		if solution, err := q.solve(t.Context(), 10*time.Minute); solution != nil || err != nil {
			t.Errorf("%s: Z3 disagrees: %v", name, err)
		}
	}
}

var (
	declaration = regexp.MustCompile(`\(declare-const (t\d+) (.*)\)\n`)
	definition  = regexp.MustCompile(`\(define-fun (t\d+) \(\) (Bool|\(_ BitVec \d+\)) (.*)\)\n`)
)

// macro defines the script for t as a function of x, so that Z3 need only fold each case.
func (q *query) macro(t term, x [4]term) string {
	var s bitvec.Script
	for _, operand := range x {
		s.Name(operand)
	}
	params := declaration.ReplaceAllString(s.String(), "($1 $2)")
	body, sort := s.Name(t), map[bool]string{true: "Bool", false: fmt.Sprintf("(_ BitVec %d)", t.Width)}[t.Width == 1]
	for _, d := range slices.Backward(definition.FindAllStringSubmatch(s.String(), -1)) {
		body = fmt.Sprintf("(let ((%s %s)) %s)", d[1], d[3], body)
	}
	name := fmt.Sprint("m", len(q.String()))
	q.Printf("(define-fun %s (%s) %s %s)", name, params, sort, body)
	return name
}
