package botclient

import (
	"cmp"

	"github.com/arena/arena/botclient/internal/native"
	"github.com/arena/arena/botclient/internal/script"
	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/scenarios"
)

// newScriptFactory makes the drivers of a group with a script.
func newScriptFactory(addr string, group scenarios.Group, options Options) (swarm.Factory, error) {
	runtime, err := script.NewRuntime(script.Config{
		File: cmp.Or(group.Script, "script"), Source: group.Source, Token: options.Token, Log: options.Log, Trace: options.Trace,
		Native: func() (*native.Factory, error) {
			address, err := nativeAddress(addr, options.Token)
			return native.NewFactory(address, options.Token, group), err
		},
	})
	if err != nil {
		return nil, err
	}
	return runtime.NewDriver, nil
}
