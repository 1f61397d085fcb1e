// Spirv-fuzz is Refract under the command line of SPIRV-Tools' spirv-fuzz.
package main

import (
	"os"

	"github.com/refract/refract/internal/spirvfuzz"
)

func main() { os.Exit(spirvfuzz.Main(os.Args[1:], os.Stdout, os.Stderr)) }
