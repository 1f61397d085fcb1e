// Package shaders holds the references that a hunt uses when it is given none:
// each as source, as glslang compiles it, and after spirv-opt -O.
package shaders

import (
	"embed"
	"path"
)

//go:embed data
var data embed.FS

// Names returns the file names of the binary modules, in order.
func Names() []string {
	entries, _ := data.ReadDir("data") // embedded, so it is there
	var names []string
	for _, entry := range entries {
		if path.Ext(entry.Name()) == ".spv" {
			names = append(names, entry.Name())
		}
	}
	return names
}

// Read returns one of the files, and panics if there is none of that name.
func Read(name string) []byte {
	contents, err := data.ReadFile("data/" + name)
	if err != nil {
		panic(err)
	}
	return contents
}
