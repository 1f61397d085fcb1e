package campaign

import (
	"context"
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/triage"
)

// A fragile target has an option that crashes it, and one that makes it wait for ever.
type fragile struct{ target.Target }

func (*fragile) Options(random *rand.Rand) []string {
	return []string{[]string{"crash", "fine"}[random.IntN(2)]}
}

func (*fragile) Run(ctx context.Context, job target.Job) (target.Outcome, error) {
	switch job.Options[0] {
	case "crash":
		return target.Outcome{Status: target.Crashed}, nil
	case "wait":
		<-ctx.Done()
	}
	return target.Outcome{}, ctx.Err()
}

func huntOn(t *testing.T, on target.Target) *hunt {
	t.Helper()
	h := &hunt{Hunter: NewHunter(t.Context(), Plan{}, Tools{Targets: []target.Target{on}}, nil)}
	h.ShareTime = true
	return h
}

func TestOptionThatKeepsFailingIsDrawnLess(t *testing.T) {
	const runs = 1000
	on, random, crashes := &fragile{}, rand.New(rand.NewPCG(1, 1)), 0
	h := huntOn(t, on)
	for range runs {
		if s, _ := h.examine(t.Context(), on, target.Job{Options: h.options(on, random)}, nil); s != nil {
			crashes++
		}
	}
	if crashes == 0 || crashes > runs/4 {
		t.Errorf("%d of %d runs crashed, where half would without steering", crashes, runs)
	}
}

func TestKnownHangIsNotWaitedFor(t *testing.T) {
	on := &fragile{}
	h := huntOn(t, on)
	h.courses[on].ran(nil, time.Millisecond, true)
	h.courses[on].hit(&triage.Symptom{Kind: triage.Hang}, "001")
	if s, err := h.examine(t.Context(), on, target.Job{Options: []string{"wait"}}, nil); s != nil || !errors.Is(err, triage.ErrUnsupported) {
		t.Errorf("got %v and %v, want no verdict", s, err)
	}
}
