// Refract finds bugs in shader compilers and GPU drivers.
package main

import (
	"os"

	"github.com/refract/refract/internal/cli"
	"github.com/refract/refract/internal/target/services"
)

func main() {
	services.Main()
	os.Exit(cli.Main())
}
