package store_test

import (
	"slices"
	"testing"

	"github.com/refract/refract/internal/cause"
	"github.com/refract/refract/internal/oracle"
	"github.com/refract/refract/internal/shaders"
	"github.com/refract/refract/internal/store"
	"github.com/refract/refract/internal/triage"
)

func TestMergedIDStaysWithItsFinding(t *testing.T) {
	dir, module := t.TempDir(), shaders.Read("gcd_helpers.spv")
	crash := func(rule string) cause.Cause { return cause.Cause{Kind: oracle.Crash, Rule: rule} }
	hunt := func(causes ...cause.Cause) []*triage.Finding {
		folder, err := store.Open(dir, 1, func(string) {})
		if err != nil {
			t.Fatal(err)
		}
		defer folder.Close()
		for _, c := range causes {
			f := triage.Finding{Env: "vulkan1.1", Cause: c, Reference: module, Reduced: module}
			if _, err := folder.File(t.Context(), f, store.FilesOf); err != nil {
				t.Fatal(err)
			}
		}
		if err := folder.Checkpoint(0); err != nil {
			t.Fatal(err)
		}
		return folder.Summary().Findings
	}
	both := crash("a")
	both.Absorb(crash("b"))
	hunt(crash("a"), crash("b"), both)
	found := hunt(crash("c"))
	if len(found) != 2 || !slices.Equal(found[0].Merged, []string{"002"}) || found[1].ID != "003" {
		t.Errorf("got %d findings; the first has merged %q, and the last is %s",
			len(found), found[0].Merged, found[len(found)-1].ID)
	}
}
