package casts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/refract/refract/internal/casts/llvm"
	"github.com/refract/refract/internal/files"
	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/target/worker"
)

// Service names the workers that hold libLLVM, which trusts its input and so may
// crash, exit or run away on a corrupt file.
const Service = "llvm"

// Serve is that service.
func Serve(args []string) error {
	return worker.Serve(func([]string) (worker.Handler[job, outcome], error) { return llvmHandler{}, nil })(args)
}

type llvmHandler struct{}

func (llvmHandler) Describe() string { return "libLLVM" }

func (llvmHandler) Handle(j job) (outcome, error) {
	m, err := llvm.Read(j.Path, j.Data, j.Guard)
	if err != nil {
		return outcome{Refusal: err.Error()}, nil
	}
	defer m.Close()
	o, err := j.carryOut(m.Program(), sources{}, func(sites []int) ([]byte, error) {
		if err := m.Guard(sites, j.How.Saturate); err != nil {
			return nil, err
		}
		return m.Encode(j.How.Bitcode), nil
	})
	if err != nil {
		o.Refusal = err.Error()
	}
	return o, nil
}

// onLLVM does the job in a worker of its own.
func (j job) onLLVM(ctx context.Context) (outcome, error) {
	const bytesASecond = 50_000 // a twentieth of the usual rate
	limits := proc.Limits{Time: time.Duration(30+len(j.Data)/bytesASecond) * time.Second, Memory: 4<<30 + 200*int64(len(j.Data))}
	pool := worker.Pool[job, outcome]{Args: []string{Service}, Limits: limits}
	defer pool.Close()
	o, r, err := pool.Do(ctx, j)
	switch {
	case err != nil:
		return o, files.Named(j.Path, err)
	case o.Refusal != "":
		return outcome{}, errors.New(o.Refusal)
	case r.OK():
		return o, nil
	}
	line, _, _ := strings.Cut(r.Log(), "\n")
	cause := cmp.Or(map[proc.Ending]string{proc.OutOfTime: "out of time", proc.OutOfMemory: "out of memory"}[r.Ending], line, r.Signal)
	return o, fmt.Errorf("%s: libLLVM failed on it (%s); it may be corrupt, so compile it again", j.Path, files.Printable(cause))
}
