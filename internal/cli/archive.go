package cli

import (
	"github.com/spf13/cobra"

	"github.com/refract/refract/internal/campaign"
	"github.com/refract/refract/internal/testcase"
)

// archiveSources returns a source for each shader of a Fossilize archive.
func archiveSources(cmd *cobra.Command, path string) (sources []campaign.Source, err error) {
	archive, err := testcase.OpenArchive(path)
	if err != nil {
		return nil, err
	}
	for _, text := range archive.Notes {
		note(cmd, "%s: %s", path, text)
	}
	for i := range archive.Len() {
		load := func() (*testcase.Case, error) { return archive.Load(i) }
		sources = append(sources, campaign.Source{Name: archive.Name(i), Load: load})
	}
	return sources, nil
}
