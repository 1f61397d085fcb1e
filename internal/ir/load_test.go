package ir_test

import (
	"flag"
	"os"
	"testing"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
)

var benchModule = flag.String("module", "../shaders/data/stack_machine.spv", "the binary for the benchmarks")

func BenchmarkDisassembleChecked(b *testing.B) {
	data, err := os.ReadFile(*benchModule)
	if err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		m, err := ir.Decode(data)
		if err == nil {
			_, err = spv.Disassemble(m.Flat(), spv.Style{})
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
