//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/refract/refract/internal/campaign"
	"github.com/refract/refract/internal/generate"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/triage"
)

// driverLimits are ample for a small program, and make a driver's hang cheap.
var driverLimits = proc.Limits{Time: 2 * time.Second, Memory: 1 << 29}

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
	oracle, targets, closeAll := b.openTools(driverLimits)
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

// confirm tries again each finding that [bench.yield] has left, and shows each wrong
// value to the targets, which are drivers.
func (b *bench) confirm() {
	ctx := context.Background()
	oracle, drivers, closeAll := b.openTools(driverLimits)
	defer closeAll()
	for _, curve := range must(filepath.Glob(filepath.Join(yieldDir, "*", curveFile))) {
		verdicts := map[string][]string{}
		for _, f := range must(campaign.Read(filepath.Dir(curve))).Findings {
			compiler := must(target.Open(ctx, f.Target, proc.Limits{}))
			verdict := "repeats"
			switch s := must(oracle.Shows(ctx, compiler, f.Job(), &f.Symptom)); {
			case s == nil:
				verdict = "does not repeat"
			case s.Kind != triage.WrongResult:
			case slices.ContainsFunc(drivers, func(driver target.Target) bool { return tellsApart(oracle, driver, f.Job(), s.Output) }):
				verdict = "wrong result that a driver confirms"
			default:
				verdict = "wrong result that no driver confirms"
			}
			verdicts[verdict] = append(verdicts[verdict], f.ID)
			compiler.Close()
		}
		for _, verdict := range slices.Sorted(maps.Keys(verdicts)) {
			fmt.Printf("%s: %s: %d %v\n", filepath.Dir(curve), verdict, len(verdicts[verdict]), verdicts[verdict])
		}
	}
}

// tellsApart reports whether a driver gives the interpreter's result for a job, and another for its output.
func tellsApart(oracle triage.Oracle, driver target.Target, job target.Job, output []byte) bool {
	ctx, expected := context.Background(), triage.Expect(must(ir.Decode(job.Module)), job.Inputs)
	job.Options = nil
	if s, err := oracle.Examine(ctx, driver, job, expected); s != nil || err != nil {
		return false
	}
	job.Module = output
	s, _ := oracle.Examine(ctx, driver, job, expected) // what it declines, it does not confirm
	return s != nil && s.Kind == triage.WrongResult
}
