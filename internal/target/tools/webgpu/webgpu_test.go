package webgpu

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/target/worker"
)

// A fragile worker dies of each request but the first of Open: before the driver has the module, or after.
type fragile struct{ when string }

func (fragile) Describe() string { return "fragile" }

func (f fragile) Handle(r Request) (Answer, error) {
	isProbe := strings.Contains(r.WGSL, "sum")
	if isProbe || f.when == "after" {
		if err := os.WriteFile(filepath.Join(r.Folder, "1.comp"), target.EmptyJobs()[0].Module, 0o600); err != nil {
			return Answer{}, err
		}
	}
	if !isProbe {
		os.Exit(128 + 11)
	}
	return Answer{}, nil
}

func TestMain(m *testing.M) {
	open := func(args []string) (worker.Handler[Request, Answer], error) { return fragile{args[0]}, nil }
	worker.Main(map[string]worker.Service{"fragile": worker.Serve(open)})
	m.Run()
}

func TestOnlyACrashBeforeTheDriverIsTheCompilers(t *testing.T) {
	for when, wantCrash := range map[string]bool{"before": true, "after": false} {
		setup := target.Setup{Limits: proc.Limits{}.OrDefault()}
		p, err := Open(t.Context(), Implementation{Worker: []string{"fragile", when}}, setup)
		if err != nil {
			t.Fatal(err)
		}
		text := target.Artifact{Language: target.WGSL, Data: []byte("fn main() {}")}
		o, err := p.Compiler().Run(t.Context(), target.EmptyJobs()[0], text)
		crashed := len(o.Faults) == 1 && o.Faults[0].Kind == target.Crash
		if p.Close(); err != nil || crashed != wantCrash || (o.Module() == nil) != wantCrash {
			t.Errorf("%s: got %+v, %v", when, o, err)
		}
	}
}
