package main

import (
	"github.com/spf13/cobra"

	"github.com/arena/arena/cmd/arena/internal/run/output"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
)

func (p *process) reportCommand() *cobra.Command {
	var out output.Files[*reports.Report]
	cmd := &cobra.Command{
		Use:   "report RUN.json",
		Short: "Print a saved JSON report, or convert it to HTML or another format",
		Long:  "Print a report that was saved with --json, or convert it. The exit code is 0 whatever the run's verdict was.",
		Example: `  arena report run.json
  arena report run.json --html run.html --junit run.xml`,
		Args: reportFiles(1),
		RunE: func(_ *cobra.Command, args []string) error {
			report, err := reports.ReadFile(args[0])
			if err != nil {
				return err
			}
			if err := out.Check(args...); err != nil {
				return err
			}
			return out.Write(p.Console, report)
		},
	}
	addReportFlags(cmd, &out)
	return cmd
}

func reportFiles(n int) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		return refuse(len(args) != n, "name "+display.Plural(n, "report")+": a run saves one with --json FILE")
	}
}
