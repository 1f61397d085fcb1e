//go:build unix

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"path/filepath"
	"time"

	"github.com/refract/refract/internal/generate"
	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/triage"
)

func (b *bench) openTools(limits proc.Limits) (oracle triage.Oracle, targets []target.Target, closeAll func()) {
	ctx := context.Background()
	oracle.Validator = must(target.OpenValidator(ctx, filepath.Join(b.tools, "spirv-val")))
	for _, name := range b.targets {
		targets = append(targets, must(target.Open(ctx, target.Absolute(name), limits)))
	}
	return oracle, targets, func() {
		for _, t := range targets {
			t.Close()
		}
		oracle.Validator.Close()
	}
}

// drivers checks that generated programs are valid and defined, and compares the
// interpreter with one target after another until two agree with it. Where none
// does, Refract itself is under suspicion.
func (b *bench) drivers() {
	const enough = 2
	ctx := context.Background()
	oracle, targets, closeAll := b.openTools(proc.Limits{Time: 2 * time.Second, Memory: 1 << 29})
	defer closeAll()
	verdicts, byAgreeing := map[target.Target]map[string]int{}, [enough + 1]int{}
	for _, t := range targets {
		verdicts[t] = map[string]int{}
	}
	for seed := b.seed; seed < b.seed+uint64(b.count); seed++ {
		m := generate.Program(seed)
		inputs, expected := triage.ChooseInputs(m, seed)
		job := target.Job{Module: m.Encode(), Env: m.Version().Vulkan(), Inputs: inputs}
		if err := oracle.Validator.Validate(ctx, job.Module, job.Env); err != nil || expected == nil || expected.Uncertain {
			log.Panicf("program %d: %v", seed, cmp.Or(err, errors.New("it is not certainly defined")))
		}
		agreeing := 0
		for _, t := range targets {
			if agreeing == enough {
				break
			}
			switch s, err := oracle.Examine(ctx, t, job, expected); {
			case errors.Is(err, triage.ErrUnsupported):
				verdicts[t]["unsupported"]++
			case must(s, err) == nil:
				verdicts[t]["agrees"]++
				agreeing++
			default:
				verdicts[t][string(s.Kind)]++
				fmt.Printf("program %d on %s: %s: %.120s\n", seed, t.Name(), s.Kind, s.Detail)
			}
		}
		if byAgreeing[agreeing]++; agreeing == 0 {
			fmt.Printf("program %d: no driver agrees\n", seed)
		}
	}
	fmt.Printf("%d programs, all valid and defined; by how many drivers agree, from none: %v\n", b.count, byAgreeing)
	for _, t := range targets {
		fmt.Printf("%s: %v\n", t.Version(), verdicts[t])
	}
}
