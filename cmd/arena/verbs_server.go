package main

import "github.com/spf13/cobra"

func (p *process) serverVerbs() []*cobra.Command {
	return []*cobra.Command{p.serveCommand(), p.matchesCommand(), p.replayCommand()}
}
