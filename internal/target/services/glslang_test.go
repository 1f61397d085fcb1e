package services_test

import (
	"bytes"
	"testing"

	"github.com/refract/refract/internal/generate"
	"github.com/refract/refract/internal/profile"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/tooltest"
)

func TestLibraryCompilesGLSLAsTheCommandDoes(t *testing.T) {
	tooltest.UseProjectTools()
	kept, seen := open(t, "spirv-cross"), map[target.Status]bool{}
	for seed := uint64(0); seed < 8 || !seen[target.Malformed] || !seen[target.Done]; seed++ {
		job := target.Job{Module: generate.Settings{Profile: profile.Plain}.Program(seed).Encode()}
		got := run(t, kept, job)
		if seed >= 8 && seen[got.Status] {
			continue
		}
		// A target's first jobs go to the command.
		if want := run(t, open(t, "spirv-cross"), job); got.Status != want.Status || got.Message != want.Message || !bytes.Equal(got.Output, want.Output) {
			t.Errorf("program %d: got %v %q, want %v %q", seed, got.Status, got.Message, want.Status, want.Message)
		}
		seen[got.Status] = seed >= 4
		if seed > 500 {
			t.Fatal("glslang refused none of the GLSL")
		}
	}
	needWorker(t, "libglslang.so")
}
