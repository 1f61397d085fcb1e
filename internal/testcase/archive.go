package testcase

import (
	"fmt"
	"os"

	"github.com/refract/refract/internal/files"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/testcase/foz"
)

// An Archive is a Fossilize archive whose shaders are read as they are needed, since a game has many thousands.
type Archive struct {
	// Notes say what could not be read. Users should see them.
	Notes []string

	path    string
	shaders []foz.Shader
}

// OpenArchive lists the shaders at path. There is at least one.
func OpenArchive(path string) (*Archive, error) {
	if files.IsStream(path) {
		return nil, fmt.Errorf("%s: an archive must be a file, and not a pipe or a device", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, files.Named(path, err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, files.Named(path, err)
	}
	index, err := foz.List(file, info.Size())
	if err != nil {
		return nil, files.Named(path, err)
	}
	a := &Archive{path: path, shaders: index.Shaders}
	if index.Damage != "" {
		a.Notes = []string{index.Damage + ", so only the shaders before that are taken"}
	}
	return a, nil
}

// Len returns how many shaders a has.
func (a *Archive) Len() int { return len(a.shaders) }

// Name returns the archive's path with the label of one shader.
func (a *Archive) Name(i int) string { return a.path + ", " + a.label(i) }

func (a *Archive) label(i int) string { return fmt.Sprintf("shader %016x", a.shaders[i].Hash) }

// Load returns the case of one shader. An archive has no inputs to give.
func (a *Archive) Load(i int) (*Case, error) {
	file, err := os.Open(a.path)
	if err != nil {
		return nil, files.Named(a.path, err)
	}
	defer file.Close()
	code, err := a.shaders[i].Read(file)
	if err != nil {
		return nil, files.Named(a.Name(i), err)
	}
	m, err := ir.Decode(code)
	if err != nil {
		return nil, files.Named(a.Name(i), err)
	}
	return &Case{Module: m, Label: a.label(i)}, nil
}

// loadArchive returns the first so many shaders that can be read. It fails only if none can.
func loadArchive(path string, most int) (cases []*Case, err error) {
	a, err := OpenArchive(path)
	if err != nil {
		return nil, err
	}
	for i := range a.Len() {
		if len(cases) == most {
			a.Notes = append(a.Notes, fmt.Sprintf("only the first %d of its %d shaders are taken", i, a.Len()))
			break
		}
		var c *Case
		if c, err = a.Load(i); err != nil {
			a.Notes = append(a.Notes, fmt.Sprintf("skipping %v", err))
		} else {
			cases = append(cases, c)
		}
	}
	if cases == nil {
		return nil, err
	}
	cases[0].Notes = a.Notes
	return cases, nil
}
