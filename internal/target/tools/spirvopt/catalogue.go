package spirvopt

import (
	"slices"
	"strings"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
)

// A promise is what a pass's documentation says of its output.
type promise uint8

const (
	sameResults promise = iota // under the same bindings, or those that moves gives
	validOutput                // it changes the precision or the interface on purpose
	noCrash                    // whether the output is valid is the user's concern, so it has to come last
)

// A flag is one of spirv-opt's passes.
type flag struct {
	name   string
	weight int
	values []string // to draw from, for after "="; "" is none
	// after is the passes that its documentation wants, or that give it something to do.
	after []string
	// component names the code that it shares with other passes, as spirv-opt's source has it.
	component string
	unlisted  bool // by --help, though every release since 2022 has it

	promise promise
	// lacks returns a prerequisite that a module does not meet, or "".
	lacks func(m *ir.Module, value string) string
	// refusesSilently says that it fails without a message on what it does not support.
	refusesSilently bool
	// moves returns where a descriptor is afterwards.
	moves func(slot shaderio.Slot, value string) shaderio.Slot
}

const (
	folder     = "instruction folder"
	bareFolder = "instruction folder without its rules"
)

var (
	inValues        = []string{"--ssa-rewrite"}
	tidied          = []string{"--ssa-rewrite", "--eliminate-dead-code-aggressive"}
	split           = []string{"--split-combined-image-sampler"}
	constantIndices = []string{"--replace-desc-array-access-using-var-index", "--eliminate-dead-code-aggressive"}
	reachable       = []string{"--eliminate-dead-branches"}
	inlined         = []string{"--eliminate-dead-branches", "--merge-return", "--inline-entry-points-exhaustive"}
)

var catalogue = []flag{
	{name: "ccp", weight: 8, component: folder},
	{name: "simplify-instructions", weight: 10, component: folder},
	{name: "fold-spec-const-op-composite", weight: 4, component: folder},
	{name: "freeze-spec-const", weight: 2},
	{name: "set-spec-const-default-value", weight: 1, values: []string{"0:1", "0:0 1:7"}, promise: validOutput},
	{name: "unify-const", weight: 3},
	{name: "strength-reduction", weight: 3},
	{name: "redundancy-elimination", weight: 5},
	{name: "local-redundancy-elimination", weight: 3, component: "redundancy-elimination"},
	{name: "code-sink", weight: 4},
	{name: "if-conversion", weight: 5},

	{name: "ssa-rewrite", weight: 6},
	{name: "eliminate-local-multi-store", weight: 2, component: "ssa-rewrite"},
	{name: "eliminate-local-single-block", weight: 4},
	{name: "eliminate-local-single-store", weight: 4},
	{name: "private-to-local", weight: 4},
	{name: "scalar-replacement", weight: 6, values: []string{"", "", "0", "2", "4"}},
	{name: "convert-local-access-chains", weight: 4},
	{name: "combine-access-chains", weight: 4},
	{name: "copy-propagate-arrays", weight: 5},
	{name: "reduce-load-size", weight: 4, values: []string{"", "", "0.5", "1.1"}},
	{name: "vector-dce", weight: 4},
	{name: "eliminate-dead-inserts", weight: 4},

	{name: "cfg-cleanup", weight: 3},
	{name: "merge-blocks", weight: 5},
	{name: "eliminate-dead-branches", weight: 5},
	{name: "merge-return", weight: 5, after: reachable},
	{name: "wrap-opkill", weight: 2},
	{name: "workaround-1209", weight: 1},
	{name: "inline-entry-points-exhaustive", weight: 6, component: "inliner"},
	{name: "inline-entry-points-opaque", weight: 1, component: "inliner", unlisted: true},
	{name: "remove-dont-inline", weight: 1, unlisted: true},

	{name: "loop-invariant-code-motion", weight: 4},
	{name: "loop-unswitch", weight: 4},
	{name: "loop-peeling", weight: 4},
	{name: "loop-unroll", weight: 4},
	{name: "loop-unroll-partial", weight: 3, component: "loop-unroll", values: []string{"2", "2", "3", "4"}, after: inValues},
	{name: "loop-fusion", weight: 4, values: []string{"8", "100", "100"}, after: tidied},
	{name: "loop-fission", weight: 3, values: []string{"1", "1", "6"}, after: tidied},

	{name: "eliminate-dead-code-aggressive", weight: 7},
	{name: "eliminate-dead-const", weight: 3},
	{name: "eliminate-dead-functions", weight: 3},
	{name: "eliminate-dead-variables", weight: 3},
	{name: "eliminate-dead-members", weight: 3, unlisted: true},
	{name: "eliminate-dead-input-components", weight: 2},
	{name: "remove-unused-interface-variables", weight: 1},
	{name: "remove-duplicates", weight: 3},
	{name: "trim-capabilities", weight: 2},
	{name: "flatten-decorations", weight: 1},
	{name: "strip-debug", weight: 2},
	{name: "strip-nonsemantic", weight: 1},
	{name: "compact-ids", weight: 2},
	{name: "canonicalize-ids", weight: 1},

	{name: "fix-storage-class", weight: 1, unlisted: true},
	{name: "fix-func-call-param", weight: 1, lacks: lacksLogicalPointers},
	{name: "interpolate-fixup", weight: 1, component: bareFolder, unlisted: true},
	{name: "legalize-multidim-array", weight: 1, after: []string{"--combine-access-chains"}},
	{name: "replace-invalid-opcode", weight: 1},
	{name: "amd-ext-to-khr", weight: 1, component: bareFolder, lacks: lacksVersion13},
	{name: "spread-volatile-semantics", weight: 1},
	{name: "graphics-robust-access", weight: 2},
	{name: "upgrade-memory-model", weight: 2, lacks: lacksVersion13},
	{name: "modify-maximal-reconvergence", weight: 1, values: []string{"add", "remove"}, promise: noCrash},
	{name: "struct-packing", weight: 1, values: []string{"x:std140", "x:scalar", "x:hlslCbuffer"}, promise: noCrash},

	{name: "convert-relaxed-to-half", weight: 3},
	{name: "relax-float-ops", weight: 1, promise: validOutput},

	{name: "replace-desc-array-access-using-var-index", weight: 2},
	{name: "descriptor-scalar-replacement", weight: 2, after: constantIndices, moves: toOwnBinding},
	{name: "descriptor-array-scalar-replacement", weight: 1, after: constantIndices, moves: toOwnBinding},
	{name: "descriptor-composite-scalar-replacement", weight: 1, moves: toOwnBinding},
	{name: "switch-descriptorset", weight: 1, values: []string{"1:2", "1:2", "0:3"}, moves: toOtherSet},
	{name: "split-combined-image-sampler", weight: 2},
	{name: "resolve-binding-conflicts", weight: 1, after: split, promise: validOutput},
	{
		name: "convert-to-sampled-image", weight: 1, values: []string{"0:5", "0:6"}, after: split,
		lacks: lacksTexture, refusesSilently: true, promise: validOutput,
	},
}

// lookUp returns the flag that an option spells, and its value. An unknown one has only its name.
func lookUp(option string) (f flag, value string) {
	name, value, _ := strings.Cut(strings.TrimLeft(option, "-"), "=")
	if i := slices.IndexFunc(catalogue, func(f flag) bool { return f.name == name }); i >= 0 {
		return catalogue[i], value
	}
	return flag{name: name}, value
}
