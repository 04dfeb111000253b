package main

import "github.com/spf13/cobra"

func (p *process) checkVerbs() []*cobra.Command {
	return []*cobra.Command{p.checkCommand(), p.smokeCommand()}
}
