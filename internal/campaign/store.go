package campaign

import (
	"context"
	"fmt"
	"slices"

	"github.com/refract/refract/internal/triage"
)

// A Store keeps what hunters find: a folder on one machine, a database on many.
type Store interface {
	// Entries lists the findings of a target.
	Entries(ctx context.Context, target string) ([]Entry, error)
	// File carries out, in one step, what [Place] decides for f, and returns that
	// with the id filled in. It sets the id, hits and time of what it gives to render.
	File(ctx context.Context, f triage.Finding, render func(*triage.Finding) (Files, error)) (Filing, error)
	// KeepSelfError stores a variant that Refract got wrong, and says where. It
	// returns "" once it has [MostSelfErrors].
	KeepSelfError(ctx context.Context, example Files) (where string, err error)
}

// MostSelfErrors is how many of Refract's own errors a store keeps.
const MostSelfErrors = 20

// ID returns the name of the finding or error with that number, from 1.
func ID(number int) string { return fmt.Sprintf("%03d", number) }

// An Entry is what it takes to tell one finding from another of its target.
type Entry struct {
	ID           string
	Cause        triage.Cause
	Bytes, Steps int // the size of its example
}

// EntryOf returns f's entry.
func EntryOf(f *triage.Finding) Entry { return Entry{f.ID, f.Cause, len(f.Reduced), len(f.Steps)} }

// A Filing is what becomes of a finding in a store.
type Filing struct {
	ID    string // the finding that it is, or is taken for
	New   bool
	Write bool   // its example becomes that of ID
	Merge string // if set, a finding that goes, and whose hits become those of ID
}

// Place decides where f belongs: in its own place, or in a new one, or with another
// of the same cause. Of two such, the better reduced example stays.
func Place(entries []Entry, f Entry) Filing {
	filed := slices.ContainsFunc(entries, func(e Entry) bool { return e.ID == f.ID })
	twin := twinOf(entries, f)
	reduced := twin != nil && twin.Cause.Reduced && f.Cause.Reduced
	switch {
	case filed && !reduced:
		return Filing{ID: f.ID, Write: true}
	case twin == nil:
		return Filing{New: true, Write: true}
	}
	filing := Filing{ID: twin.ID, Write: reduced && f.outdoes(*twin)}
	if filed {
		filing.Merge = f.ID
	}
	return filing
}

// outdoes reports whether e's example is graver than other's, or as grave and smaller.
func (e Entry) outdoes(other Entry) bool {
	if own, theirs := e.Cause.Gravity(), other.Cause.Gravity(); own != theirs {
		return own > theirs
	}
	return e.Bytes < other.Bytes && e.Steps <= other.Steps
}

func twinOf(entries []Entry, f Entry) *Entry {
	if i := slices.IndexFunc(entries, func(e Entry) bool { return e.ID != f.ID && e.Cause.Same(f.Cause) }); i >= 0 {
		return &entries[i]
	}
	return nil
}
