package main

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/scenarios"
)

func (p *process) scenariosCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "scenarios [NAME]",
		Short: "List the built-in scenarios, or print one as a start for your own",
		Example: `  arena scenarios
  arena scenarios spike > launch-day.yaml`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(scenarios.Names(), cobra.ShellCompDirectiveNoFileComp),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return listScenarios(p.Stdout)
			}
			text, err := scenarios.Text(args[0])
			fmt.Fprint(p.Stdout, text)
			return err
		},
	}
}

func listScenarios(w io.Writer) error {
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, name := range scenarios.Names() {
		scenario, err := scenarios.Load(name)
		if err != nil {
			return err
		}
		fmt.Fprintf(columns, "%s\t%s\n", name, display.Printable(scenario.Description))
	}
	return columns.Flush()
}
