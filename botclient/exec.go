package botclient

import (
	"errors"
	"fmt"
	"slices"

	"github.com/arena/arena/botclient/internal/external"
	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/judge/require"
	"github.com/arena/arena/internal/text/secret"
	"github.com/arena/arena/scenarios"
)

// newLaunchers prepares the groups that have a command, and refuses what cannot work before anything has started.
func newLaunchers(s scenarios.Scenario, secrets secret.Mask, options Options) (map[int]swarm.Launcher, error) {
	runner := external.NewRunner(external.Config{
		System: options.system, Token: options.Token, Env: options.Env, Secrets: secrets, Trace: options.Trace,
	})
	launchers := map[int]swarm.Launcher{}
	for i, group := range s.Groups {
		if group.Exec == "" {
			continue
		}
		if !options.AllowExec {
			return nil, fmt.Errorf("group %q runs a command, which can do all that you can: if you trust it, add --allow-exec", group.Name)
		}
		command, err := external.ParseCommand(group.Exec, s.Addr)
		if err == nil && options.Workers == 0 { // each worker looks on its own machine
			err = command.Find(options.system)
		}
		if err != nil {
			return nil, err
		}
		launchers[i] = runner.Launcher(command)
	}
	if len(launchers) == len(s.Groups) && slices.ContainsFunc(s.Require, limitsTraffic) {
		return nil, errors.New("a command's packets do not pass through arena, so it cannot check their traffic: remove that requirement")
	}
	return launchers, nil
}

func limitsTraffic(text string) bool {
	r, _ := require.Parse(text) // the scenario is valid
	return r.IsTraffic() && r.Op != require.Off
}
