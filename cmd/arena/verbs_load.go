package main

import "github.com/spf13/cobra"

func (p *process) loadVerbs() []*cobra.Command {
	return []*cobra.Command{}
}
