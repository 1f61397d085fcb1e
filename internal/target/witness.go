package target

import (
	"context"
	"sync"
)

// A Witness is another pipeline that shares a writer or a reader with the one under test, but not
// its compiler. If both go wrong on a job in the same way, then what they share is the likelier cause.
type Witness struct {
	// Target is its name, and Options are given to it besides those of the job that it knows.
	Target  string
	Options []string
	// Role says, for a report, what it does with the job: "tint, on the same text".
	Role string
	// Excuse, if set, names a known bug of what they share that a job may meet, or returns "".
	Excuse func(Job) string
	// Open is set by whatever can open a target by its name.
	Open func(context.Context) (*Pipeline, error)

	mu       sync.Mutex
	tried    bool
	pipeline *Pipeline
}

// Pipeline opens the witness when it is first wanted. It returns nil if that is not installed.
func (w *Witness) Pipeline(ctx context.Context) *Pipeline {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.tried {
		w.pipeline, _ = w.Open(context.WithoutCancel(ctx)) // a report says that there was no second opinion
		w.tried = true
	}
	return w.pipeline
}

func (w *Witness) close() {
	if w != nil && w.pipeline != nil {
		w.pipeline.Close()
	}
}
