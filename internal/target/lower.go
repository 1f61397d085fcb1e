package target

import (
	"context"
	"math/rand/v2"
	"os"
	"slices"
)

// A lowering is Refract's own passes, in a child process like any other compiler.
type lowering struct{ command }

func openLower(s setup) (Target, error) {
	self, err := os.Executable()
	return &lowering{command{"lower", []string{self, "lower", "{in}", "-o", "{out}"}, s}}, err
}

func (l *lowering) Version() string { return "refract lower" }

func (l *lowering) Options(random *rand.Rand) []string {
	if random == nil {
		return []string{}
	}
	return [][]string{{}, {"--records"}, {"--merge-chains"}}[random.IntN(3)]
}

func (l *lowering) Run(ctx context.Context, job Job) (Outcome, error) {
	return runOnFiles(ctx, job.Module, slices.Concat(l.args, job.Options), l.setup)
}

func (l *lowering) Script(job Job) string { return scriptLine(slices.Concat(l.args, job.Options)...) }
