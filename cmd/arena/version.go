package main

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/arena/arena/internal/version"
	"github.com/arena/arena/proto"
	"github.com/arena/arena/reports"
)

func (p *process) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version of arena and of its formats",
		Example: "  arena version",
		Args:    cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			fmt.Fprintf(p.Stdout, "arena %s (protocol %d, report format %d, %s %s/%s)\n",
				version.String(), proto.Version, reports.Format, runtime.Version(), runtime.GOOS, runtime.GOARCH)
		},
	}
}
