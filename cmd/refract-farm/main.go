// Refract-farm runs one campaign on many machines, which share a PostgreSQL database.
package main

import (
	"os"

	"github.com/refract/refract/internal/cli"
	"github.com/refract/refract/internal/cli/farmcli"
	"github.com/refract/refract/internal/target/services"
)

func main() {
	services.Main()
	os.Exit(cli.Execute(farmcli.Root()))
}
