package farm

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/refract/refract/internal/campaign"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/triage"
)

// A hunter is what a shift needs of a [campaign.Hunter].
type hunter interface {
	Try(ctx context.Context, number uint64) (campaign.Tally, error)
	Finish(ctx context.Context, budget time.Duration, t target.Target, f *triage.Finding) error
}

// A shift is one worker's part in a lane.
type shift struct {
	lane   lane
	id     int
	jobs   int
	target target.Target
	hunter hunter
	joined time.Time
	warn   func(string)
	// fail ends the worker. One whose target is broken would spoil batch after batch.
	fail func(error)
}

func (s *shift) tryBatch(ctx context.Context, job *river.Job[batch]) error {
	c := s.lane.campaign
	// A slow target hands back the rest well before the job is given up on.
	slice := min(c.RetryAfter/4, 10*time.Second, c.left-time.Since(s.joined))
	o := outcome{rest: job.Args}
	for start := time.Now(); o.rest.First < o.rest.End && time.Since(start) < slice && !o.barren; o.rest.First++ {
		tally, err := s.hunter.Try(ctx, uint64(o.rest.First))
		if o.barren = errors.Is(err, campaign.ErrNothingToDo); o.barren {
			s.warn(fmt.Sprintf("%s can use none of the shaders", s.target.Name()))
		} else if err != nil {
			if !isPassing(err) && ctx.Err() == nil {
				s.fail(err)
			}
			return err
		}
		o.Add(tally)
		o.Hits = append(o.Hits, tally.Hits...)
	}
	if err := ctx.Err(); err != nil { // a variant that was cut short may seem to show nothing
		return err
	}
	return s.lane.commit(ctx, s.id, job, o)
}

func (s *shift) finishFinding(ctx context.Context, job *river.Job[finish]) error {
	f, err := s.lane.finding(ctx, job.Args.ID)
	if err != nil || f == nil || f.Finished {
		return err
	}
	// These two go on command lines, and come from the database.
	if _, err := spv.ParseEnv(string(f.Env)); err != nil || !couldDraw(s.target, f.Options) {
		err := fmt.Errorf("finding %s has options that %s never draws, so it is left as it is", job.Args.ID, s.target.Name())
		s.warn(err.Error())
		return river.JobCancel(err)
	}
	f.ID, f.Target = job.Args.ID, s.target.Name()
	return s.hunter.Finish(ctx, min(s.lane.campaign.RetryAfter/2, time.Minute), s.target, f)
}

// couldDraw reports whether each of the options is one that t chooses by itself.
func couldDraw(t target.Target, options []string) bool {
	const draws = 10_000
	random, unseen := rand.New(rand.NewPCG(0, 0)), slices.Clone(options)
	for i := 0; i < draws && len(unseen) > 0; i++ {
		drawn := t.Options(random)
		if i == 0 {
			drawn = t.Options(nil)
		}
		unseen = slices.DeleteFunc(unseen, func(option string) bool { return slices.Contains(drawn, option) })
	}
	return len(unseen) == 0
}
