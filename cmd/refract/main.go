// Refract finds bugs in shader compilers and GPU drivers.
package main

import (
	"os"

	"github.com/refract/refract/internal/cli"
)

func main() { os.Exit(cli.Main()) }
