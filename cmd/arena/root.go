package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/internal/version"
)

// execute runs one command line and returns its exit code.
func (p *process) execute(ctx context.Context, args []string) int {
	root := p.rootCommand()
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return int(exitPass)
	}
	if code, said := errors.AsType[exitCode](err); said {
		return int(code)
	}
	if errors.Is(err, context.Canceled) && ctx.Err() != nil {
		return int(exitInterrupted)
	}
	prefix := "arena: "
	for line := range strings.Lines(strings.TrimSpace(err.Error())) {
		fmt.Fprintf(p.Stderr, "%s%s\n", prefix, display.Printable(strings.TrimSpace(line)))
		prefix = "  "
	}
	return int(exitUsage)
}

func (p *process) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "arena",
		Short: "Learn whether a game server holds its tick rate, with how many players, and why not",
		Long: `arena loads a game server with bots, and tells you whether it holds its tick rate, with how many
players, and why not. For your own game, the bots run a script (--script) or your real client (--exec).`,
		Example: `  arena bots --count 20 --serve                  # a first run, on the built-in server
  arena client --script bot.ts --addr game:7777  # try one bot on your own server
  arena bots --script bot.ts --addr game:7777    # then load it
  arena soak --minutes 10                        # the nightly job`,
		Version:       version.String(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetIn(p.Stdin)
	root.SetOut(p.Stdout)
	root.SetErr(p.Stderr)
	root.SetFlagErrorFunc(withUsage)
	useGroupedHelp(root, p.Width(p.Stdout))
	addGroup := func(title string, verbs ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, verb := range verbs {
			verb.GroupID = title
			root.AddCommand(verb)
		}
	}
	addGroup("Test a server:",
		p.botsCommand(), p.soakCommand(), p.runCommand(), p.scenariosCommand(), p.clientCommand(), p.checkCommand(), p.workerCommand())
	addGroup("Get answers:", p.capacityCommand(), p.compareCommand(), p.reportCommand())
	addGroup("Run the reference server:", p.serveCommand(), p.nodeCommand(), p.matchesCommand(), p.replayCommand(), p.smokeCommand())
	root.AddCommand(p.versionCommand())
	for _, verb := range root.Commands() {
		checkArgs := verb.Args
		verb.Args = func(cmd *cobra.Command, args []string) error { return withUsage(cmd, checkArgs(cmd, args)) }
	}
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Example = "  source <(arena completion bash)"
	return root
}

// withUsage adds the remedy that cobra's errors lack.
func withUsage(cmd *cobra.Command, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w\nUsage: %s\nSee %s --help", err, cmd.UseLine(), cmd.CommandPath())
}
