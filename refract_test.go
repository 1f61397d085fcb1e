package refract_test

import (
	"bytes"
	"context"
	"errors"
	"testing"

	"github.com/refract/refract"
	"github.com/refract/refract/internal/tooltest"
)

func TestMain(m *testing.M) {
	tooltest.UseProjectTools()
	m.Run()
}

func TestEndedContextStopsEverything(t *testing.T) {
	m := load(t.Context())
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, steps, errMutate := refract.Mutate(ctx, m, refract.MutateOptions{})
	_, errReplay := refract.Replay(ctx, m, steps)
	_, errShrink := refract.Shrink(ctx, m, steps, uses("OpUDiv"))
	_, errReduce := refract.Reduce(ctx, m, uses("OpUDiv"))
	_, errRun := refract.Run(ctx, m, refract.RunOptions{})
	for name, err := range map[string]error{"Mutate": errMutate, "Replay": errReplay, "Shrink": errShrink, "Reduce": errReduce, "Run": errRun} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func TestArgumentsAreLeftAsTheyWere(t *testing.T) {
	ctx, given := t.Context(), refract.Bytes{42, 0, 0, 0, 7, 0, 0, 0}
	m := load(ctx)
	before := m.Binary()
	_, _, errMutate := refract.Mutate(ctx, m, refract.MutateOptions{})
	_, errReduce := refract.Reduce(ctx, m, uses("OpUDiv"))
	_, errRun := refract.Run(ctx, m, refract.RunOptions{Buffers: map[refract.Slot]refract.Bytes{{}: given}})
	if err := errors.Join(errMutate, errReduce, errRun); err != nil || !bytes.Equal(m.Binary(), before) || given[0] != 42 {
		t.Errorf("the module or the buffer changed, or: %v", err)
	}
}
