package main

import "github.com/spf13/cobra"

func (p *process) resultVerbs() []*cobra.Command {
	return []*cobra.Command{p.capacityCommand(), p.compareCommand(), p.reportCommand()}
}
