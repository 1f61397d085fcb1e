package campaign

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/refract/refract/internal/triage"
)

// A course is how one target's hunt has gone, which says where time is worth spending.
type course struct {
	mu    sync.Mutex
	spent time.Duration // on runs
	// usual is how long those took that ended without a symptom.
	usual     time.Duration
	clean     int
	waste     time.Duration // on closer looks at what turned out to be known
	options   map[string]history
	sightings map[sight]sighting
	hits      map[string]int    // by finding
	outcomes  map[string]string // the finding that a cause, as first seen, became
}

// A history counts the runs that had an option, and those of them that showed a symptom.
type history struct{ runs, faults int }

type sight struct {
	kind triage.Kind
	rule string
}

// A sighting counts a symptom, and remembers the finding that it was last taken for.
type sighting struct {
	count int
	id    string
}

func newCourse() *course {
	return &course{options: map[string]history{}, sightings: map[sight]sighting{}, hits: map[string]int{}, outcomes: map[string]string{}}
}

func (c *course) lock() (unlock func()) {
	c.mu.Lock()
	return c.mu.Unlock
}

// ran takes note of one run.
func (c *course) ran(options []string, took time.Duration, clean bool) {
	defer c.lock()()
	if c.spent += took; clean {
		c.usual, c.clean = c.usual+took, c.clean+1
	}
	for _, option := range options {
		r := c.options[option]
		if r.runs++; !clean {
			r.faults++
		}
		c.options[option] = r
	}
}

func (c *course) timeSpent() time.Duration {
	defer c.lock()()
	return c.spent
}

// appeal is the chance with which to keep a draw of options. A known bug hides
// those behind it, so it falls once a tenth of the runs with one of them fail.
func (c *course) appeal(options []string) float64 {
	const tolerated, benefitOfDoubt = 0.1, 50
	defer c.lock()()
	worst := tolerated
	for _, option := range options {
		r := c.options[option]
		worst = max(worst, float64(r.faults)/float64(r.runs+benefitOfDoubt))
	}
	return tolerated / worst
}

// patience is how long to wait for a run, or zero for as long as the target's
// limit. One hang cannot be told from another, so a second is not worth the wait.
func (c *course) patience() time.Duration {
	const timesUsual = 20
	defer c.lock()()
	if !slices.ContainsFunc(slices.Collect(maps.Keys(c.sightings)), func(s sight) bool { return s.kind == triage.Hang }) {
		return 0
	}
	return max(time.Second/2, timesUsual*c.usual/time.Duration(max(c.clean, 1)))
}

func (c *course) hit(s *triage.Symptom, id string) {
	defer c.lock()()
	key := sight{s.Kind, s.Rule}
	c.sightings[key] = sighting{c.sightings[key].count + 1, id}
	c.hits[id]++
}

// routine returns the finding that a symptom was last taken for, unless there is
// time to look closer. It may have another cause.
func (c *course) routine(s *triage.Symptom) (id string) {
	const alwaysLookAt = 3
	hasTime := c.hasTime(s.Kind)
	defer c.lock()()
	if seen := c.sightings[sight{s.Kind, s.Rule}]; s.Kind == triage.Hang || !hasTime && seen.count >= alwaysLookAt {
		return seen.id
	}
	return ""
}

// hasTime reports whether a closer look at a known symptom is affordable. A wrong
// result has no message to tell it by, so it gets most of that time.
func (c *course) hasTime(kind triage.Kind) bool {
	defer c.lock()()
	share := c.spent/3 + time.Second
	if !kind.NeedsInputs() {
		share /= 4
	}
	return c.waste < share
}

func (c *course) wasted(took time.Duration) {
	defer c.lock()()
	c.waste += took
}

func (c *course) commonestFirst(entries []Entry) []Entry {
	defer c.lock()()
	return slices.SortedStableFunc(slices.Values(entries), func(a, b Entry) int { return cmp.Compare(c.hits[b.ID], c.hits[a.ID]) })
}

// filed remembers what became of a cause, as reduction may go on to find another behind it.
func (c *course) filed(cause triage.Cause, id string) {
	defer c.lock()()
	if !cause.NeedsShape() {
		c.outcomes[cause.String()] = id
	}
}

func (c *course) outcomeOf(cause triage.Cause) (id string) {
	defer c.lock()()
	return c.outcomes[cause.String()]
}
