package testcase_test

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/shaders"
	"github.com/refract/refract/internal/testcase"
)

var (
	corpus     = flag.String("corpus", "", "a folder of .spv files to search (default: the built-in shaders)")
	corpusSeed = flag.Uint64("corpus-seed", 0, "the seed of that search")
)

func readCorpus(t *testing.T) map[string][]byte {
	modules := map[string][]byte{}
	if *corpus == "" {
		for _, name := range shaders.Names() {
			modules[name] = shaders.Read(name)
		}
		return modules
	}
	err := filepath.WalkDir(*corpus, func(path string, _ fs.DirEntry, err error) error {
		if err == nil && filepath.Ext(path) == ".spv" {
			modules[path], err = os.ReadFile(path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return modules
}

// With -v this prints the table by stage of docs/stages.md, and the reason for each module that falls short.
func TestMostOfEachStageIsComparable(t *testing.T) {
	type row struct{ modules, atOnce, comparable, certain, whole int }
	rows, modules := map[string]row{}, readCorpus(t)
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		m, err := ir.Decode(modules[name])
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		stage := "no entry point"
		if entries := slices.Collect(m.EntryPoints()); len(entries) > 0 {
			stage = entries[0].Model().String()
		}
		r, c := rows[stage], &testcase.Case{Module: m}
		r.modules++
		if face, err := shaderio.Reflect(m); err == nil {
			if inputs, err := c.FittedInputs(face, *corpusSeed, shaderio.Settings{Quads: 3}); err == nil &&
				interp.Run(m, inputs, interp.Options{MaxSteps: 1 << 21}).Comparable() {
				r.atOnce++
			}
		}
		oneLine := func(text string) string { return strings.Join(strings.Fields(text), " ") }
		switch _, result, err := c.FindInputs(*corpusSeed); {
		case err != nil:
			t.Logf("%s: %s", name, oneLine(err.Error()))
		case !result.Comparable():
			t.Logf("%s: not comparable: %s", name, oneLine(result.WhyNotComparable()))
		case result.Uncertain:
			r.comparable++
			t.Logf("%s: uncertain: %s", name, oneLine(result.Uncertainty))
		default:
			if r.comparable, r.certain = r.comparable+1, r.certain+1; result.Tally().Incomparable == 0 {
				r.whole++
			}
		}
		rows[stage] = r
	}
	table := "stage: modules, comparable on the first inputs, after the search, also certain, also in every scalar"
	for _, stage := range slices.Sorted(maps.Keys(rows)) {
		table += fmt.Sprintf("\n%s: %v", stage, rows[stage])
		if r := rows[stage]; r.comparable*10 < r.modules*8 {
			t.Errorf("only %d of %d %s shaders are comparable", r.comparable, r.modules, stage)
		}
	}
	t.Log(table)
}
