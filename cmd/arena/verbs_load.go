package main

import "github.com/spf13/cobra"

func (p *process) loadVerbs() []*cobra.Command {
	return []*cobra.Command{p.botsCommand(), p.soakCommand(), p.runCommand(), p.scenariosCommand(), p.clientCommand(), p.workerCommand()}
}
