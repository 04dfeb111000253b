package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const (
	headingAnnotation = "heading"
	helpWidth         = 120 // where there is no terminal to ask
)

// groupFlags puts the flags that were added since its last call under a heading in the help.
func groupFlags(cmd *cobra.Command, heading string) {
	cmd.Flags().SortFlags = false
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Annotations[headingAnnotation] == nil {
			_ = cmd.Flags().SetAnnotation(flag.Name, headingAnnotation, []string{heading}) // fails only for a flag that is missing
		}
	})
}

// useGroupedHelp makes every verb of root list its flags under their headings, within a terminal's columns.
func useGroupedHelp(root *cobra.Command, columns int) {
	const flat = "Flags:\n{{.LocalFlags.FlagUsages | trimTrailingWhitespaces}}"
	grouped := fmt.Sprintf("{{groupedFlags . %d}}", cmp.Or(columns, helpWidth))
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), flat, grouped, 1))
}

func init() { cobra.AddTemplateFunc("groupedFlags", groupedFlags) }

// groupedFlags lists each flag once. Those that got no heading come under one of their own.
func groupedFlags(cmd *cobra.Command, columns int) string {
	var headings []string
	groups := map[string]*pflag.FlagSet{}
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		heading := cmp.Or(strings.Join(flag.Annotations[headingAnnotation], ""), "Other flags")
		if groups[heading] == nil {
			headings = append(headings, heading)
			groups[heading] = &pflag.FlagSet{}
		}
		groups[heading].AddFlag(flag)
	})
	if len(headings) == 1 {
		return "Flags:\n" + strings.TrimRight(cmd.LocalFlags().FlagUsagesWrapped(columns), "\n")
	}
	var sections []string
	for _, heading := range headings {
		sections = append(sections, heading+":\n"+strings.TrimRight(groups[heading].FlagUsagesWrapped(columns), "\n"))
	}
	return strings.Join(sections, "\n\n")
}
