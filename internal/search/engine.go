package search

import (
	"context"
	"crypto/sha256"
	"errors"
	"sync"
)

// ErrLimit says that a search stopped because it had used up its tests.
var ErrLimit = errors.New("the limit on tests was reached")

// A Test reports whether a candidate is interesting. An error ends the search.
// It is called from several goroutines, and should return once ctx is done.
type Test func(ctx context.Context, content []byte) (bool, error)

// An Engine runs searches one after another, and remembers its verdicts across them.
type Engine struct {
	Test Test
	Jobs int // tests at once; one if zero
	// Limit bounds [Engine.Tests], unless it is zero.
	Limit int

	tests    int
	verdicts sync.Map // from a hash of the content to its *verdict
}

type verdict struct {
	sync.Mutex         // held during the test, so that equal candidates share one
	known, interesting bool
	counted            bool
}

// Tests returns how many verdicts the searches have needed. Tests that ran ahead
// in vain do not count, so the number does not depend on Jobs.
func (e *Engine) Tests() int { return e.tests }

// Interesting tests one content outside any search, and remembers the verdict.
func (e *Engine) Interesting(ctx context.Context, content []byte) (bool, error) {
	if err := e.stopped(ctx); err != nil {
		return false, err
	}
	v, err := e.judge(ctx, content)
	return e.consume(v), err
}

func (e *Engine) stopped(ctx context.Context) error {
	if e.Limit > 0 && e.tests >= e.Limit {
		return ErrLimit
	}
	return ctx.Err()
}

// width returns how many trials may be under way.
func (e *Engine) width() int {
	if e.Limit > 0 {
		return max(1, min(e.Jobs, e.Limit-e.tests))
	}
	return max(1, e.Jobs)
}

func (e *Engine) judge(ctx context.Context, content []byte) (*verdict, error) {
	entry, _ := e.verdicts.LoadOrStore(sha256.Sum256(content), &verdict{})
	v, _ := entry.(*verdict)
	v.Lock()
	defer v.Unlock()
	if v.known {
		return v, nil
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	interesting, err := e.Test(ctx, content)
	if ctx.Err() != nil { // a test that was cut short proves nothing
		err = ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	v.known, v.interesting = true, interesting
	return v, nil
}

// consume returns a verdict that a search acts on.
func (e *Engine) consume(v *verdict) bool {
	if v == nil {
		return false
	}
	if !v.counted {
		v.counted = true
		e.tests++
	}
	return v.interesting
}
