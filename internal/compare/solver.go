package compare

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/refract/refract/internal/bitvec"
	"github.com/refract/refract/internal/proc"
)

type term = *bitvec.Term

var findZ3 = sync.OnceValues(func() (proc.Tool, bool) { return proc.Newest(context.Background(), "z3") })

var (
	errNoSolver = errors.New("a proof needs Z3, which is not installed (its package is usually called z3)")
	errGaveUp   = errors.New("the solver ran out of time or memory")
)

// A query asks for an input on which all of some booleans hold, and any one of some others.
type query struct{ bitvec.Script }

func newQuery(all, some []term, script bitvec.Script) *query {
	q := &query{script}
	names := make([]string, len(some))
	for i, t := range some {
		names[i] = q.Name(t)
	}
	q.Printf("(assert (or false %s))", strings.Join(names, " "))
	for _, t := range all {
		q.Assert(t)
	}
	return q
}

// A model gives the values of some terms in a solution.
type model map[int]uint64

func (m model) value(t term) uint64 {
	if t.Op == bitvec.Constant {
		return t.Bits
	}
	return m[t.ID()]
}

var (
	binding = regexp.MustCompile(`\(t(\d+)\s+(true|false|#[xb][0-9a-f]+)\)`)
	asGo    = strings.NewReplacer("#", "0", "true", "1", "false", "0")
)

// solve runs Z3 in a process of its own. The model is nil if there is no solution, and else holds the wanted terms.
func (q *query) solve(ctx context.Context, limit time.Duration, wanted ...term) (model, error) {
	z3, installed := findZ3()
	if !installed {
		return nil, errNoSolver
	}
	var questions strings.Builder
	for _, t := range wanted {
		fmt.Fprintf(&questions, "(get-value (%s))\n", q.Name(t))
	}
	const memory, output = 2 << 30, 16 << 20
	result, err := proc.Command{
		Args:   []string{z3.Path, "-smt2", "-in"},
		Stdin:  []byte(q.String() + "(check-sat)\n" + questions.String()),
		Limits: proc.Limits{Time: limit, Memory: memory, Output: output},
	}.Run(ctx)
	answer, rest, _ := strings.Cut(string(result.Stdout), "\n")
	switch answer = strings.TrimSpace(answer); {
	case ctx.Err() != nil:
		return nil, errGaveUp
	case err != nil:
		return nil, err
	case answer == "unsat":
		return nil, nil
	case answer == "unknown", result.Ending == proc.OutOfTime, result.Ending == proc.OutOfMemory:
		return nil, errGaveUp
	case answer != "sat":
		return nil, fmt.Errorf("%s failed: %.200s", z3.Path, result.Log())
	}
	values := model{}
	for _, match := range binding.FindAllStringSubmatch(rest, -1) {
		id, _ := strconv.Atoi(match[1]) // the pattern admits only numbers
		values[id], _ = strconv.ParseUint(asGo.Replace(match[2]), 0, 64)
	}
	return values, nil
}
