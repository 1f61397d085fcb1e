// Manuals writes the man pages and the shell completions into the folder that it is given.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"github.com/refract/refract/internal/cli"
	"github.com/refract/refract/internal/cli/farmcli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manuals DIR")
	}
	if err := errors.Join(write(cli.Root(), os.Args[1]), write(farmcli.Root(), os.Args[1])); err != nil {
		log.Fatal(err)
	}
}

func write(root *cobra.Command, dir string) error {
	man, completions := filepath.Join(dir, "man"), filepath.Join(dir, "completions")
	completion := func(extension string) string { return filepath.Join(completions, root.Name()+extension) }
	root.DisableAutoGenTag = true
	return errors.Join(
		os.MkdirAll(man, 0o777),
		os.MkdirAll(completions, 0o777),
		doc.GenManTree(root, &doc.GenManHeader{Source: "Refract", Manual: "Refract Manual"}, man),
		root.GenBashCompletionFileV2(completion(".bash"), true),
		root.GenZshCompletionFile(completion(".zsh")),
		root.GenFishCompletionFile(completion(".fish"), true),
		root.GenPowerShellCompletionFileWithDesc(completion(".ps1")),
	)
}
