package spirvopt

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"
	"text/template"

	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/target"
)

//go:embed gtest.cpp.tmpl
var gtestTemplate string

// A Regression is a bug of spirv-opt, as a test needs it.
type Regression struct {
	// Comment says what is wrong, a line at a time.
	Comment []string
	Job     target.Job
	// Wrong is the output, if that is valid and computes a wrong result.
	Wrong []byte
}

var plainOption = regexp.MustCompile(`^-[\w=-]+$`)

// CheckSpelling returns an error unless each option is one word that can stand as it is in a script or a C++ string.
func CheckSpelling(options []string) error {
	for _, option := range options {
		if !plainOption.MatchString(option) {
			return fmt.Errorf("%q is not an option of %s", option, Name)
		}
	}
	return nil
}

// GTest returns r as a file for SPIRV-Tools' test/opt. It uses only the public interface, so it
// takes any list of passes, and also builds against an installed library.
func (r Regression) GTest() ([]byte, error) {
	if err := CheckSpelling(r.Job.Options); err != nil {
		return nil, err
	}
	var text bytes.Buffer
	t := template.Must(template.New("gtest").Funcs(template.FuncMap{"module": rawString}).Parse(gtestTemplate))
	err := t.Execute(&text, map[string]any{
		"Comment": r.Comment, "Job": r.Job, "Wrong": r.Wrong, "Env": envConstant(r.Job.Env),
		"Name": fmt.Sprintf("Module%08X", crc32.ChecksumIEEE(r.Job.Module)),
	})
	return text.Bytes(), err
}

// rawString returns a module's assembly as a C++ literal.
func rawString(module []byte) (string, error) {
	flat, err := spv.Decode(module)
	if err != nil {
		return "", err
	}
	const end = `)spirv"`
	text, err := spv.Disassemble(flat, spv.Style{NoHeader: true})
	if bytes.Contains(text, []byte(end)) {
		err = errors.New("the module has a string that C++ would read as code")
	}
	// The assembler writes the newest version that its environment takes, and a pass may look at that.
	return fmt.Sprintf("%#08x, R\"spirv(\n%s%s", uint32(flat.Version), text, end), err
}

// envConstant returns the spv_target_env of an environment, such as SPV_ENV_VULKAN_1_1_SPIRV_1_4.
func envConstant(env spv.Env) string {
	name := strings.NewReplacer(
		".", "_", "vulkan", "VULKAN_", "opengl", "OPENGL_", "opencl", "OPENCL_", "spv", "_SPIRV_",
	).Replace(string(env))
	if version, isUniversal := strings.CutPrefix(name, "_SPIRV_"); isUniversal {
		name = "UNIVERSAL_" + version
	}
	if name, isEmbedded := strings.CutSuffix(name, "embedded"); isEmbedded {
		return "SPV_ENV_" + strings.Replace(name, "_", "_EMBEDDED_", 1)
	}
	return "SPV_ENV_" + name
}
