package target

import (
	"context"
	"fmt"
	"slices"
	"time"
)

const deviceLost = "the device is lost"

// DeviceLost returns the fault of a job during which the device was lost.
func DeviceLost(log string) Fault {
	return Fault{Kind: Crash, Message: deviceLost, Rule: deviceLost, Log: log}
}

func (o Outcome) lostDevice() bool {
	return slices.ContainsFunc(o.Faults, func(f Fault) bool { return f.Rule == deviceLost })
}

// awaitRecovery waits until p does a job that is known to be good, for about as long as its time limit.
func (p *Pipeline) awaitRecovery(ctx context.Context) error {
	for pause := 10 * time.Millisecond; ; pause *= 2 {
		b, err := p.Control(ctx)
		if err == nil && b.Refusal == "" && len(b.Faults) == 0 {
			return nil
		}
		if pause > p.Limits.OrDefault().Time/2 {
			return fmt.Errorf("target %q: the device was lost and has not recovered, so no shader is to blame", p.Name)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}
