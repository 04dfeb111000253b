package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/arena/arena/cmd/arena/internal/run/output"
	"github.com/arena/arena/reports"
)

func (p *process) compareCommand() *cobra.Command {
	var thresholds reports.Thresholds
	var out output.Files[*reports.Comparison]
	cmd := &cobra.Command{
		Use:   "compare OLD.json NEW.json",
		Short: "Tell whether a run is worse than an earlier one",
		Long: `Compare two reports that were saved with --json. The exit code is 1 if the new run is worse:
a check fails that did not before, a time or a rate is worse by over both --percent and --absolute,
or the server takes more CPU or sends more bytes under the same load.`,
		Example: `  arena compare last-night.json tonight.json
  arena compare old.json new.json --percent 10 --absolute 500us --html diff.html`,
		Args: reportFiles(2),
		RunE: func(_ *cobra.Command, args []string) error {
			if !(thresholds.Percent >= 0 && thresholds.Percent <= 1e6) || thresholds.Absolute < 0 {
				return errors.New("--percent and --absolute must be 0 or more, as in --percent 25 --absolute 2ms")
			}
			before, errBefore := reports.ReadFile(args[0])
			after, errAfter := reports.ReadFile(args[1])
			if err := errors.Join(errBefore, errAfter, out.Check(args...)); err != nil {
				return err
			}
			comparison, err := reports.Compare(before, after, thresholds)
			if err != nil {
				return err
			}
			if err := out.Write(p.Console, comparison); err != nil || len(comparison.Regressions) == 0 {
				return err
			}
			return exitFail
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().Float64Var(&thresholds.Percent, "percent", 25, "a regression must be worse by over `N` percent")
	cmd.Flags().DurationVar(&thresholds.Absolute, "absolute", 2*time.Millisecond, "a regression must also be worse by over this `TIME`")
	addOutputFlag(cmd, &out, "html", "a page that overlays the runs", (*reports.Comparison).WriteHTML)
	addOutputFlag(cmd, &out, "markdown", "a job summary", (*reports.Comparison).WriteMarkdown)
	return cmd
}
