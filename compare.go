package refract

import (
	"context"
	"encoding/json"
	"time"

	"github.com/refract/refract/internal/compare"
)

// An Equivalence is an answer of [Compare].
type Equivalence = compare.Verdict

// The answers.
const (
	Equal     = compare.Equal     // it is proved for all inputs
	Differs   = compare.Differs   // the interpreter shows it on one input
	Undecided = compare.Undecided // neither
)

// CompareOptions adjust [Compare]. The zero value is ready to use.
type CompareOptions struct {
	For  time.Duration // the most that it may take; zero means ten seconds
	Seed uint64        // of the search for inputs
}

// A Comparison is an answer with its grounds.
type Comparison struct {
	Verdict     Equivalence
	Reason      string
	Assumptions []string // of a proof
	// Inputs are those on which the modules differ, as the JSON that "refract run --inputs" takes.
	Inputs []byte
}

// Compare proves that b does what a allows on every input where a is defined, or
// finds an input on which it does not. Some proofs need Z3 to be installed.
func Compare(ctx context.Context, a, b *Module, options CompareOptions) (Comparison, error) {
	pair := compare.Pair{A: a.module.Clone(), B: b.module.Clone()}
	r, err := pair.Compare(ctx, compare.Options{For: options.For, Seed: options.Seed})
	if err != nil {
		return Comparison{}, err
	}
	c := Comparison{Verdict: r.Verdict, Reason: r.Reason, Assumptions: r.Assumptions}
	if r.Inputs != nil {
		c.Inputs, err = json.Marshal(r.Inputs)
	}
	return c, err
}
