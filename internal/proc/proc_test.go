package proc

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestAProgramThatOnlyWaitsGetsPatience(t *testing.T) {
	const limit = 200 * time.Millisecond
	for seconds, want := range map[string]Ending{
		"0.4": Exited,    // past the limit, but within its patience
		"6":   OutOfTime, // which the overall limit of 7.2 s would let end
	} {
		t.Run(seconds, func(t *testing.T) {
			t.Parallel()
			if r, err := (Command{Args: []string{"sleep", seconds}, Limits: Limits{Time: limit}}).Run(t.Context()); err != nil || r.Ending != want {
				t.Errorf("it ends with %d, not %d: %v", r.Ending, want, err)
			}
		})
	}
}

// Under the race detector, this also shows that no signal can go to a process that has been released.
func TestTracingEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	slow := Command{Args: []string{"sh", "-c", "sleep 30; touch survived"}, Dir: t.TempDir()}
	slow.FaultSite(ctx)
	if _, err := os.Stat(filepath.Join(slow.Dir, "survived")); err == nil {
		t.Error("the program ran to its end")
	}
}

func TestAnExcerptKeepsBothEnds(t *testing.T) {
	for written, want := range map[string]string{
		"ab c":              "abc",
		"abcd ef":           "abcdef",
		"a bcdefg":          "abcefg",
		"abcdefghijklm n o": "abcmno",
	} {
		e := excerpt{room: 6}
		for part := range strings.FieldsSeq(written) {
			_, _ = e.Write([]byte(part))
		}
		if got := string(e.bytes()); got != want {
			t.Errorf("%q leaves %q, not %q", written, got, want)
		}
	}
}
