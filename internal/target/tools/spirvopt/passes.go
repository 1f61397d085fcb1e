package spirvopt

import (
	"cmp"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/refract/refract/internal/target"
)

// safePasses keep a module's meaning and its bindings, whatever runs before them.
var safePasses = []string{
	"--ccp", "--cfg-cleanup", "--code-sink", "--combine-access-chains", "--compact-ids", "--convert-local-access-chains",
	"--copy-propagate-arrays", "--eliminate-dead-branches", "--eliminate-dead-code-aggressive", "--eliminate-dead-const",
	"--eliminate-dead-functions", "--eliminate-dead-inserts", "--eliminate-dead-variables", "--eliminate-local-multi-store",
	"--eliminate-local-single-block", "--eliminate-local-single-store", "--fold-spec-const-op-composite", "--if-conversion",
	"--inline-entry-points-exhaustive", "--local-redundancy-elimination", "--loop-invariant-code-motion", "--loop-peeling",
	"--loop-unroll", "--loop-unswitch", "--merge-blocks", "--merge-return", "--private-to-local", "--reduce-load-size",
	"--redundancy-elimination", "--remove-duplicates", "--scalar-replacement", "--simplify-instructions", "--ssa-rewrite",
	"--strength-reduction", "--strip-debug", "--unify-const", "--vector-dce", "--wrap-opkill",
}

// components names the code that a pass shares with others, as spirv-opt's source has it.
var components = map[string]string{
	"ccp":                          "instruction folder",
	"simplify-instructions":        "instruction folder",
	"fold-spec-const-op-composite": "instruction folder",
	"eliminate-local-multi-store":  "ssa-rewrite",
	"local-redundancy-elimination": "redundancy-elimination",
}

// passes are the [target.Passes] of one build.
type passes struct {
	safe    []string            // those of safePasses that it has
	recipes map[string][]string // the passes of -O and -Os
}

// readPasses reads what "spirv-opt --help" prints. That lists the passes of a recipe one to a line, after two tabs.
func readPasses(help string) passes {
	p := passes{recipes: map[string][]string{}}
	p.safe = slices.DeleteFunc(slices.Clone(safePasses), func(pass string) bool { return !strings.Contains(help, pass) })
	for _, recipe := range regexp.MustCompile(`(?m)^  (-Os?)\n(?: {3}.*\n)*?((?: *\t\t\S+\n)+)`).FindAllStringSubmatch(help, -1) {
		for pass := range strings.FieldsSeq(recipe[2]) {
			p.recipes[recipe[1]] = append(p.recipes[recipe[1]], "--"+pass)
		}
	}
	return p
}

func (passes) Usual() []string { return []string{"-O"} }

func (p passes) Draw(random *rand.Rand) []string {
	if n := random.IntN(10); n < 4 || len(p.safe) == 0 {
		return []string{[]string{"-O", "-O", "-O", "-Os"}[n%4]}
	}
	var drawn []string
	if random.IntN(2) == 0 { // most passes only see values that are out of memory
		drawn = []string{"--ssa-rewrite"}
	}
	for range 2 + random.IntN(14) {
		drawn = append(drawn, p.safe[random.IntN(len(p.safe))])
	}
	return drawn
}

func (p passes) Check(option string) error {
	return target.CheckAmong(option, slices.Concat([]string{"-O", "-Os"}, p.safe, p.recipes["-O"], p.recipes["-Os"]))
}

func (p passes) Expand(options []string) (all []target.Pass) {
	for _, option := range options {
		spelt := p.recipes[option]
		if spelt == nil {
			spelt = []string{option}
		}
		for _, option := range spelt {
			name, _, _ := strings.Cut(strings.TrimLeft(option, "-"), "=")
			all = append(all, target.Pass{Option: option, Name: name, Component: cmp.Or(components[name], name)})
		}
	}
	return all
}
