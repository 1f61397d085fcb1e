//go:build linux

package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// reach is how many lines of a source file have run, and how many could.
type reach struct{ run, lines int }

func (r reach) missed() int { return r.lines - r.run }

// coverage hunts with one job in a spirv-opt that was built with --coverage, and lists
// the files of source/opt that have the most lines left. It resets the build's counters.
func (b *bench) coverage() {
	build := filepath.Dir(filepath.Dir(must(filepath.Abs(b.opt)))) // CMake puts the program in BUILD/tools
	var notes []string
	must(0, filepath.WalkDir(filepath.Join(build, "source", "opt"), func(path string, _ fs.DirEntry, err error) error {
		switch filepath.Ext(path) {
		case ".gcno":
			notes = append(notes, path)
		case ".gcda":
			return os.Remove(path)
		}
		return err
	}))
	if notes == nil {
		log.Panicf("%s was not built with --coverage", b.opt)
	}
	hunt := exec.Command(filepath.Join(b.bin, "refract"), "hunt", "--target", "spirv-opt="+b.opt, "--jobs", "1",
		"--seed", fmt.Sprint(b.seed), "--for", b.budget.String(), "--out", b.file("coverage"))
	const findings = 1
	if output, err := hunt.CombinedOutput(); err != nil && hunt.ProcessState.ExitCode() != findings {
		log.Panicf("%v\n%s", err, output)
	}
	gcov := append(strings.Fields(cmp.Or(os.Getenv("GCOV"), "gcov")), "-n")
	printReach(readReach(string(must(exec.Command(gcov[0], append(gcov[1:], notes...)...).Output()))))
}

var gcovSummary = regexp.MustCompile(`File '.*source/opt/(.*\.cpp)'\nLines executed:([\d.]+)% of (\d+)`)

func readReach(summaries string) map[string]reach {
	byFile := map[string]reach{}
	for _, match := range gcovSummary.FindAllStringSubmatch(summaries, -1) {
		percent, lines := must(strconv.ParseFloat(match[2], 64)), must(strconv.Atoi(match[3]))
		byFile[match[1]] = reach{int(math.Round(percent * float64(lines) / 100)), lines}
	}
	return byFile
}

func printReach(byFile map[string]reach) {
	const listed = 30
	names := slices.SortedFunc(maps.Keys(byFile), func(a, b string) int {
		return cmp.Or(cmp.Compare(byFile[b].missed(), byFile[a].missed()), cmp.Compare(a, b))
	})
	var total reach
	for i, name := range names {
		r := byFile[name]
		if total = (reach{total.run + r.run, total.lines + r.lines}); i < listed {
			fmt.Printf("%5d of %4d lines not reached in %s\n", r.missed(), r.lines, name)
		}
	}
	percent := 100 * float64(total.run) / float64(total.lines)
	fmt.Printf("source/opt: %d of %d lines reached (%.1f%%)\n", total.run, total.lines, percent)
}
