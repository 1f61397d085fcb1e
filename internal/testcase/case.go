// Package testcase holds a module together with its inputs, and reads and writes
// the forms that such pairs have elsewhere: Amber scripts and GraphicsFuzz jobs.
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
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/source"
)

// A Case is a module with whatever inputs its files give.
type Case struct {
	Module *ir.Module
	Given  shaderio.Inputs
}

const amberExtension = ".amber"

// List is [source.List] for what [Load] reads.
func List(paths ...string) ([]string, error) { return source.ListWith(paths, amberExtension) }

// Load is [source.Load], except that it also reads an Amber script, and the
// GraphicsFuzz job NAME.json beside a shader.
func Load(ctx context.Context, path string) (*Case, error) {
	if strings.EqualFold(filepath.Ext(path), amberExtension) {
		text, err := files.ReadText(path)
		if err != nil {
			return nil, err
		}
		c, err := readAmber(ctx, path, string(text))
		return c, files.Named(path, err)
	}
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
	inputs.Entry = c.Given.Entry
	maps.Copy(inputs.Buffers, c.Given.Buffers)
	maps.Copy(inputs.Images, c.Given.Images)
	if c.Given.PushConstants != nil {
		inputs.PushConstants = c.Given.PushConstants
	}
	if c.Given.SpecConstants != nil {
		inputs.SpecConstants = c.Given.SpecConstants
	}
	return inputs, nil
}

// frameOf returns the even size that covers a picture, within what Refract draws.
func frameOf(width, height int) [2]int {
	even := func(n int) int { return (min(max(n, 1), shaderio.MaxFrame) + 1) &^ 1 }
	return [2]int{even(width), even(height)}
}

func (c *Case) setGroups(groups [3]int) error {
	if slices.Min(groups[:]) < 0 || slices.Max(groups[:]) > shaderio.MaxGroups {
		return fmt.Errorf("%v is not three workgroup counts of at most %d", groups, shaderio.MaxGroups)
	}
	c.Given.Groups = groups
	return nil
}
