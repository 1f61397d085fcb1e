package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/refract/refract/internal/export"
	"github.com/refract/refract/internal/files"
)

func exportCommand() *cobra.Command {
	var format, output string
	cmd := &cobra.Command{
		Use:   "export FINDING --format " + strings.Join(export.Formats(), "|"),
		Short: "Write a finding as a regression test",
		Long: "Export writes the finding in a folder as a test for its project: gtest for SPIRV-Tools,\n" +
			"amber for Amber and the Vulkan CTS, or shader-test for VkRunner and Piglit.",
		Example: "  refract export refract-out/findings/001 --format gtest -o ccp_regression_test.cpp",
		Args:    takes("FINDING"),
		RunE: func(cmd *cobra.Command, args []string) error {
			test, err := export.Finding(args[0], format)
			if err != nil {
				return err
			}
			if test.Caveat != "" {
				note(cmd, "%s", test.Caveat)
			}
			return files.Write(output, test.Text)
		},
	}
	cmd.Flags().StringVar(&format, "format", "", "the `FORM` of the test: "+strings.Join(export.Formats(), ", "))
	cmd.Flags().StringVarP(&output, "output", "o", files.Standard, "the `FILE` to write, or - for standard output")
	return cmd
}
