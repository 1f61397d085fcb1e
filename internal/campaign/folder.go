package campaign

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/refract/refract/internal/report"
	"github.com/refract/refract/internal/triage"
)

// A folder is the [Store] of a hunt on one machine. A finding is written at once,
// and the counts at each checkpoint.
type folder struct {
	config  Config
	started time.Time
	earlier float64 // seconds that earlier hunts in it took

	mu         sync.Mutex
	ledger     Ledger
	list       []*triage.Finding
	last       int               // the highest number of a finding
	mergedInto map[string]string // by id
	unsaved    map[string]bool   // by id: it has more hits than its file says
	selfErrors int
}

// resume opens the folder of a campaign, which need not have begun.
func resume(config Config) (*folder, error) {
	ledger, list, err := read(config.Dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		ledger = Ledger{Format: Format, Seed: config.Seed}
	case err != nil:
		return nil, err
	case config.Reseed && config.Seed != ledger.Seed:
		ledger.Seed, ledger.Next = config.Seed, 0
	}
	ledger.CopyOf = ""
	s := &folder{
		config: config, started: time.Now(), earlier: ledger.Seconds, ledger: ledger, list: list,
		mergedInto: map[string]string{}, unsaved: map[string]bool{}, selfErrors: ledger.SelfErrors,
	}
	for _, f := range list {
		number, _ := strconv.Atoi(f.ID) // a user may have renamed it
		s.last = max(s.last, number)
	}
	return s, nil
}

func (s *folder) seconds() float64 { return s.earlier + time.Since(s.started).Seconds() }

func (s *folder) summary() report.Summary { return s.ledger.Summary(s.list) }

func (s *folder) warn(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.config.Warn(text)
}

// find returns the finding that has this id, or that the one which had was merged into.
func (s *folder) find(id string) *triage.Finding {
	for s.mergedInto[id] != "" {
		id = s.mergedInto[id]
	}
	return s.list[slices.IndexFunc(s.list, func(f *triage.Finding) bool { return f.ID == id })]
}

func (s *folder) hit(f *triage.Finding, hits int) {
	f.Hits, s.unsaved[f.ID] = f.Hits+hits, true
}

// count adds a tally, and reports whether there is any finding.
func (s *folder) count(tally Tally) (found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ledger.Add(tally)
	for _, id := range tally.Hits {
		s.hit(s.find(id), 1)
	}
	return len(s.list) > 0
}

// checkpoint stores the counts, and shows them.
func (s *folder) checkpoint(next uint64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ledger.Next, s.ledger.Seconds = next, s.seconds()
	s.config.Progress(s.summary())
	for _, f := range s.list {
		if s.unsaved[f.ID] {
			if err := writeJSON(filepath.Join(findingDir(s.config.Dir, f.ID), findingFile), f); err != nil {
				return err
			}
		}
	}
	clear(s.unsaved)
	return writeJSON(filepath.Join(s.config.Dir, ledgerFile), s.ledger)
}

func (s *folder) Entries(_ context.Context, target string) ([]Entry, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.entries(target), nil
}

func (s *folder) entries(target string) (entries []Entry) {
	for _, f := range s.list {
		if f.Target == target {
			entries = append(entries, EntryOf(f))
		}
	}
	return entries
}

func (s *folder) File(_ context.Context, f triage.Finding, render func(*triage.Finding) (Files, error)) (Filing, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	filing := Place(s.entries(f.Target), EntryOf(&f))
	place := &triage.Finding{ID: ID(s.last + 1), FoundAt: s.seconds()}
	if !filing.New {
		place = s.find(filing.ID)
	}
	if filing.ID = place.ID; filing.Write {
		news := f.Cause.Reduced && !place.Cause.Reduced
		f.ID, f.Hits, f.FoundAt = place.ID, place.Hits, place.FoundAt
		example, err := render(&f)
		if err == nil {
			err = example.write(findingDir(s.config.Dir, f.ID), &f)
		}
		if err != nil {
			return filing, err
		}
		if *place = f; news {
			s.config.Found(place)
		}
	}
	if filing.New {
		s.list, s.last = append(s.list, place), s.last+1
	}
	if filing.Merge == "" {
		return filing, nil
	}
	merged := s.find(filing.Merge)
	s.hit(place, merged.Hits)
	s.list, s.mergedInto[merged.ID] = slices.DeleteFunc(s.list, func(f *triage.Finding) bool { return f == merged }), place.ID
	return filing, removeFinding(findingDir(s.config.Dir, merged.ID))
}

func (s *folder) KeepSelfError(_ context.Context, example Files) (where string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.selfErrors++; s.selfErrors > MostSelfErrors {
		return "", nil
	}
	where = selfErrorDir(s.config.Dir, s.selfErrors)
	return where, writeExampleFiles(where, example)
}

func writeExampleFiles(dir string, example Files) error {
	f, err := example.Finding()
	if err != nil {
		return err
	}
	return example.write(dir, f)
}
