package botclient

import (
	"cmp"
	"fmt"

	"github.com/arena/arena/botclient/internal/native"
	"github.com/arena/arena/botclient/internal/script"
	"github.com/arena/arena/botclient/internal/script/bundle"
	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/text/secret"
	"github.com/arena/arena/scenarios"
)

// maxScriptsMiB bounds the scripts of a run with all their imports, which go to each worker in one message.
const maxScriptsMiB = 192

// scriptKey tells scripts apart. Groups with the same one share a bundle and its data.
type scriptKey struct{ file, source string }

func scriptOf(group scenarios.Group) scriptKey {
	return scriptKey{cmp.Or(group.Script, "script"), group.Source}
}

// bundleScripts reads all that the scripts import. It runs where the files are, and never on a worker.
func bundleScripts(groups []scenarios.Group) (bundles []*bundle.Bundle, err error) {
	seen, size := map[scriptKey]bool{}, 0
	for _, group := range groups {
		key := scriptOf(group)
		if group.Behavior != "" || group.Script+group.Source == "" || seen[key] {
			continue
		}
		seen[key] = true
		b, err := script.Bundle(key.file, key.source)
		if err != nil {
			return nil, err
		}
		size += b.Size()
		if size > maxScriptsMiB<<20 {
			return nil, fmt.Errorf("the scripts and their imports are over the limit of %d MiB: let groups share one", maxScriptsMiB)
		}
		bundles = append(bundles, b)
	}
	return bundles, nil
}

func compileScripts(bundles []*bundle.Bundle) (map[scriptKey]*script.Program, error) {
	programs := map[scriptKey]*script.Program{}
	for _, b := range bundles {
		program, err := script.Compile(b)
		if err != nil {
			return nil, err
		}
		programs[scriptKey{b.File, b.Source}] = program
	}
	return programs, nil
}

// newScriptFactory makes the drivers of a group with a script.
func newScriptFactory(addr string, group scenarios.Group, p *script.Program, secrets secret.Mask, options Options) (swarm.Factory, error) {
	runtime, err := script.NewRuntime(script.Config{
		Program: p, Token: options.Token, Env: options.Env, Secrets: secrets, Log: options.Log, Trace: options.Trace,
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
