// Package tint is all that Refract knows of Tint, the shader compiler of Dawn.
package tint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"

	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/target/logs"
	"github.com/refract/refract/internal/target/tools/webgpu"
)

// Name is that of the target, and of the workers that keep Node.js.
const Name = "tint"

// Open returns the pipeline that gives WGSL to Dawn's package for Node.js. The folder holds
// node_modules/webgpu; without one it is where "make" installs that, or else the current one.
func Open(ctx context.Context, folder string, setup target.Setup) (*target.Pipeline, error) {
	folder, err := filepath.Abs(cmp.Or(folder, filepath.Dir(webgpu.Installed("node_modules"))))
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Join(folder, "node_modules", "webgpu", "index.js")); err != nil {
		return nil, errors.New(`run "npm install --ignore-scripts webgpu" in a folder, and give tint=FOLDER`)
	}
	node, err := exec.LookPath(cmp.Or(webgpu.Installed("bin/node"), "node"))
	if err != nil {
		return nil, fmt.Errorf("it needs Node.js 20 or later: %w", err)
	}
	return webgpu.Open(ctx, webgpu.Implementation{
		Name: Name, Worker: []string{Name, node, folder}, Refusal: Refusal,
		CommandLine: "tint --format spirv -o out.spv %s", Host: "node",
		Witness: &target.Witness{Target: "naga", Role: "naga, on the same text"},
	}, setup)
}

type wording struct{ diagnostic, limit, varying *regexp.Regexp }

var words = sync.OnceValue(func() wording {
	return wording{
		diagnostic: regexp.MustCompile(`\berror: (.*)`),
		limit:      regexp.MustCompile(`(?i)not (yet )?(supported|implemented)|maximum|exceeds|limit|too (deep|large)`),
		varying:    regexp.MustCompile(`'[^']*'`),
	}
})

// Refusal reads an error of Dawn's. One that holds no diagnostic of Tint's is about the pipeline around the shader.
func Refusal(a webgpu.Answer) target.Outcome {
	w := words()
	diagnostic := w.diagnostic.FindStringSubmatch(a.Error)
	if diagnostic == nil || w.limit.MatchString(diagnostic[1]) {
		return target.Outcome{Unsupported: "Dawn: " + logs.Rule(a.Error), Log: a.Error}
	}
	message := diagnostic[1]
	return target.Refused(message, logs.Rule(w.varying.ReplaceAllString(message, "_")), a.Error)
}
