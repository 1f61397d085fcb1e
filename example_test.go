package refract_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/refract/refract"
)

func load(ctx context.Context) *refract.Module {
	m, err := refract.Load(ctx, "testdata/divide.comp")
	if err != nil {
		log.Fatal(err)
	}
	return m
}

// uses stands in for a compiler that fails on an opcode.
func uses(opcode string) refract.Test {
	return func(_ context.Context, binary []byte) (bool, error) {
		m, err := refract.Parse(binary)
		if err != nil {
			return false, err
		}
		text, err := m.Assembly()
		return strings.Contains(text, opcode), err
	}
}

func ExampleParse() {
	m, err := refract.Parse([]byte(`
		OpCapability Shader
		OpCapability Linkage
		OpMemoryModel Logical GLSL450`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d bytes, from % x\n", len(m.Binary()), m.Binary()[:4])
	// Output: 48 bytes, from 03 02 23 07
}

func ExampleRun() {
	ctx := context.Background()
	data := refract.Slot{Set: 0, Binding: 0}
	for _, divisor := range []byte{7, 0} {
		result, err := refract.Run(ctx, load(ctx), refract.RunOptions{
			Buffers: map[refract.Slot]refract.Bytes{data: {42, 0, 0, 0, divisor, 0, 0, 0}},
		})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s %d\n", result.Status, result.Buffers[data])
	}
	// Output:
	// ok [6 0 0 0 7 0 0 0]
	// undefined []
}

func ExampleMutate() {
	ctx := context.Background()
	reference := load(ctx)
	variant, steps, err := refract.Mutate(ctx, reference, refract.MutateOptions{Seed: 1, Steps: 200})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(steps.Len(), "steps; larger:", len(variant.Binary()) > len(reference.Binary()))
	// Output: 200 steps; larger: true
}

func ExampleReplay() {
	ctx := context.Background()
	reference := load(ctx)
	variant, steps, err := refract.Mutate(ctx, reference, refract.MutateOptions{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	recorded, err := refract.ParseSteps(steps.Binary())
	if err != nil {
		log.Fatal(err)
	}
	again, err := refract.Replay(ctx, reference, recorded)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("the same:", bytes.Equal(again.Variant.Binary(), variant.Binary()), "skipped:", again.Skipped)
	// Output: the same: true skipped: 0
}

func ExampleShrink() {
	ctx := context.Background()
	reference := load(ctx)
	for seed := range uint64(100) {
		_, steps, err := refract.Mutate(ctx, reference, refract.MutateOptions{Seed: seed, Steps: 200})
		if err != nil {
			log.Fatal(err)
		}
		few, err := refract.Shrink(ctx, reference, steps, uses("OpCopyObject"))
		if errors.Is(err, refract.ErrNotInteresting) {
			continue
		} else if err != nil {
			log.Fatal(err)
		}
		fmt.Println("fewer steps:", few.Len() < steps.Len())
		break
	}
	// Output: fewer steps: true
}

func ExampleReduce() {
	ctx := context.Background()
	reference := load(ctx)
	variant, _, err := refract.Mutate(ctx, reference, refract.MutateOptions{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	small, err := refract.Reduce(ctx, variant, uses("OpUDiv"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("smaller than the reference:", len(small.Binary()) < len(reference.Binary()))
	// Output: smaller than the reference: true
}

func ExampleCheck() {
	casts, err := refract.Check(context.Background(), "testdata/casts.comp")
	if err != nil {
		log.Fatal(err)
	}
	for _, cast := range casts {
		fmt.Println(cast.Line, cast.Rule, cast.Verdict)
	}
	// Output:
	// 5 float-to-int may-fail
	// 6 float-to-int safe
}
