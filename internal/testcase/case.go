// Package testcase holds a module together with its inputs, and reads and writes
// the forms that such pairs have elsewhere: Amber and VkRunner scripts, GraphicsFuzz jobs and Fossilize archives.
package testcase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/refract/refract/internal/files"
	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/source"
	"github.com/refract/refract/internal/testcase/amber"
	"github.com/refract/refract/internal/testcase/foz"
)

// A Case is a module with whatever inputs its files give.
type Case struct {
	Module *ir.Module
	Given  shaderio.Inputs

	// Label tells apart the cases of one script, as in "line 42, shader blur". Other files have none.
	Label string
	// Notes name what a script says that is not in Given. Users should see them.
	Notes []string
}

// List is [source.List] for what [Load] reads.
func List(paths ...string) ([]string, error) {
	return source.ListWith(paths, append([]string{foz.Extension}, amber.Extensions...)...)
}

// Load returns the first case of [LoadAll].
func Load(ctx context.Context, path string) (*Case, error) {
	cases, err := load(ctx, path, 1)
	if err != nil {
		return nil, err
	}
	return cases[0], nil
}

// LoadAll is [source.Load], except that it also reads the GraphicsFuzz job NAME.json
// beside a shader, and Amber scripts. A script has a case for each shader of each
// RUN, with the buffers as earlier commands left them. An archive has one for each shader.
// There is at least one case.
func LoadAll(ctx context.Context, path string) ([]*Case, error) {
	const most = 256 // each has a copy of its buffers
	return load(ctx, path, most)
}

func load(ctx context.Context, path string, most int) ([]*Case, error) {
	if foz.IsArchive(path) {
		return loadArchive(path, most)
	}
	if !amber.IsScript(path) {
		c, err := loadShader(ctx, path)
		return []*Case{c}, err
	}
	script, err := amber.Read(ctx, path)
	if err != nil {
		return nil, err
	}
	var cases []*Case
	for use, err := range script.Uses(amber.Interpreter(ctx, scriptSteps)) {
		if err != nil {
			return nil, files.Named(path, err)
		}
		cases = append(cases, &Case{use.Module, use.Inputs, use.Label, use.Notes})
		if len(cases) == most {
			if most > 1 {
				cases[0].Notes = append(cases[0].Notes,
					fmt.Sprintf("only the first %d shaders that it runs are taken", most))
			}
			break
		}
	}
	if cases == nil {
		return nil, files.Named(path, errors.New("the script runs no shader"))
	}
	cases[0].Notes = append(cases[0].Notes, script.Notes...)
	return cases, nil
}

// scriptSteps limits the runs that make the inputs of later ones, to a few seconds.
const scriptSteps = 4 * interp.DefaultMaxSteps

func loadShader(ctx context.Context, path string) (*Case, error) {
	m, err := source.Load(ctx, path)
	if err != nil {
		return nil, err
	}
	c, jobPath := &Case{Module: m}, files.Beside(path, ".json")
	if shader := strings.TrimSuffix(path, filepath.Ext(path)); source.IsShader(shader) { // as in NAME.frag.spv
		jobPath = files.Beside(shader, ".json")
	}
	job, err := files.ReadText(jobPath)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return c, nil
	case err != nil:
		return nil, err
	}
	return c, files.Named(jobPath, c.readShaderJob(job))
}

// Inputs returns the given inputs, with the rest made from the seed. The given
// frame and workgroup counts apply where settings has none.
func (c *Case) Inputs(f *shaderio.Interface, seed uint64, settings shaderio.Settings) (*shaderio.Inputs, error) {
	settings.Frame, settings.Groups = cmp.Or(settings.Frame, c.Given.Frame), cmp.Or(settings.Groups, c.Given.Groups)
	inputs, err := f.MakeInputs(seed, settings)
	if err != nil {
		return nil, err
	}
	inputs.Entry, inputs.SubgroupSize = c.Given.Entry, c.Given.SubgroupSize
	// Given bytes stay as they are, so no made address may lie in them.
	inputs.Addresses = slices.DeleteFunc(inputs.Addresses, func(a shaderio.Address) bool {
		return c.Given.Buffers[a.In] != nil || a.In == shaderio.PushSlot && c.Given.PushConstants != nil
	})
	maps.Copy(inputs.Buffers, c.Given.Buffers)
	maps.Copy(inputs.Images, c.Given.Images)
	if len(c.Given.Images)+len(c.Given.Samplers) > 0 {
		inputs.Samplers = c.Given.Samplers
	}
	if c.Given.Addresses != nil {
		inputs.Addresses = c.Given.Addresses
	}
	if c.Given.PushConstants != nil {
		inputs.PushConstants = c.Given.PushConstants
	}
	if c.Given.SpecConstants != nil {
		inputs.SpecConstants = c.Given.SpecConstants
	}
	return inputs, nil
}

func (c *Case) setGroups(groups [3]int) error {
	if slices.Min(groups[:]) < 0 || slices.Max(groups[:]) > shaderio.MaxGroups {
		return fmt.Errorf("%v is not three workgroup counts of at most %d", groups, shaderio.MaxGroups)
	}
	c.Given.Groups = groups
	return nil
}
