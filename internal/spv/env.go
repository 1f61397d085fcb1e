package spv

import (
	"fmt"
	"strings"
)

// Env is a set of validity rules, under the name that spirv-val gives it.
type Env string

// envs lists each environment with the newest version that it takes. The Vulkan
// ones come first and in order.
var envs = []struct {
	env     Env
	version Version
}{
	{"vulkan1.0", V1_0}, {"vulkan1.1", V1_3}, {"vulkan1.1spv1.4", V1_4},
	{"vulkan1.2", V1_5}, {"vulkan1.3", V1_6}, {"vulkan1.4", V1_6},
	{"spv1.0", V1_0}, {"spv1.1", V1_1}, {"spv1.2", V1_2}, {"spv1.3", V1_3},
	{"spv1.4", V1_4}, {"spv1.5", V1_5}, {"spv1.6", V1_6},
	{"opencl1.2", V1_0}, {"opencl1.2embedded", V1_0}, {"opencl2.0", V1_0}, {"opencl2.0embedded", V1_0},
	{"opencl2.1", V1_0}, {"opencl2.1embedded", V1_0}, {"opencl2.2", V1_2}, {"opencl2.2embedded", V1_2},
	{"opengl4.0", V1_0}, {"opengl4.1", V1_0}, {"opengl4.2", V1_0}, {"opengl4.3", V1_0}, {"opengl4.5", V1_0},
}

// ParseEnv returns the environment of the given name.
func ParseEnv(name string) (Env, error) {
	if env := Env(name); env.Version() != 0 {
		return env, nil
	}
	var names []string
	for _, e := range envs {
		names = append(names, string(e.env))
	}
	return "", fmt.Errorf("%q is not one of %s", name, strings.Join(names, ", "))
}

// Version returns the newest version that e takes, or zero for no environment.
func (e Env) Version() Version {
	for _, known := range envs {
		if known.env == e {
			return known.version
		}
	}
	return 0
}

// IsVulkan reports whether e is a version of Vulkan.
func (e Env) IsVulkan() bool { return strings.HasPrefix(string(e), "vulkan") }

// Vulkan returns the oldest Vulkan environment that takes v.
func (v Version) Vulkan() Env {
	for _, e := range envs {
		if e.version >= v {
			return e.env
		}
	}
	return ""
}

// Universal returns the environment that has only the rules of v itself.
func (v Version) Universal() Env { return Env("spv" + v.String()) }
