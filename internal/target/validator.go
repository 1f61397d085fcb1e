package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/spv"
)

// A Validator is spirv-val, the judge of validity.
type Validator struct {
	proc.Tool
	library *library[LibraryJob]
}

func newValidator(tool proc.Tool) *Validator {
	return &Validator{tool, newLibrary[LibraryJob](LibraryService, tool, "libSPIRV-Tools.so", setup{limits: validatorLimits})}
}

var validatorLimits = proc.Limits{Time: time.Minute}

// OpenValidator returns the spirv-val at path, or the newest one installed if path is "".
func OpenValidator(ctx context.Context, path string) (*Validator, error) {
	if path != "" {
		tool, err := proc.ToolAt(ctx, path)
		return newValidator(tool), err
	}
	tool, found := proc.Newest(ctx, "spirv-val")
	if !found {
		return nil, errors.New("spirv-val is not installed; it is in the package spirv-tools, of Debian and of conda-forge")
	}
	return newValidator(tool), nil
}

// OwnCheck stands in where spirv-val is missing, with the checks of package ir.
// That is too little to blame anyone but Refract.
func OwnCheck() *Validator { return newValidator(proc.Tool{Version: "(not installed)"}) }

// Invalid is the validator's refusal of a module.
type Invalid struct {
	Log string
}

func (e *Invalid) Error() string { return diagnostic(e.Log) }

// Validate returns an [Invalid] unless module is valid in env. Any other error
// means that the validator could not say.
func (v *Validator) Validate(ctx context.Context, module []byte, env spv.Env) error {
	if v.Path == "" {
		if _, err := ir.Decode(module); err != nil {
			return &Invalid{err.Error()}
		}
		return nil
	}
	switch answer, _ := v.library.try(ctx, LibraryJob{Module: module, Env: env}); {
	case answer.OK:
		return nil
	case answer.Diagnostic != "":
		return &Invalid{answer.Diagnostic}
	}
	r, err := proc.Command{Args: []string{v.Path, "--target-env", string(env), "-"}, Stdin: module, Limits: validatorLimits}.Run(ctx)
	switch {
	case err != nil || r.OK():
		return err
	case r.Ending != proc.Exited:
		return fmt.Errorf("spirv-val gave no answer: %s", judge(r).Message)
	}
	return &Invalid{r.Log()}
}

// EnvOf returns the rules that a reference is held to: want if that is given, or
// else those of the Vulkan version that it implies, or else the universal ones.
func (v *Validator) EnvOf(ctx context.Context, module []byte, version spv.Version, want spv.Env) (spv.Env, error) {
	env := cmp.Or(want, version.Vulkan())
	err := v.Validate(ctx, module, env)
	if err != nil && want == "" {
		env = version.Universal()
		err = v.Validate(ctx, module, env)
	}
	return env, err
}

// Close ends any processes that v keeps.
func (v *Validator) Close() { v.library.close() }
