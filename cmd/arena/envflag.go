package main

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
)

var envName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// envFlag is the arguments of --env. They are checked after parsing, since the parser's errors would repeat a secret.
type envFlag []string

func (f *envFlag) add(cmd *cobra.Command) {
	const usage = "pass `NAME=VALUE` to scripts and --exec; NAME alone passes a secret from arena's environment; repeatable"
	cmd.Flags().StringArrayVar((*[]string)(f), "env", nil, usage)
}

// values returns what scripts get as bot.env. Of two arguments with one name, the last wins.
func (f envFlag) values(getenv func(string) string) (map[string]string, error) {
	values := map[string]string{}
	for _, argument := range f {
		name, value, given := strings.Cut(argument, "=")
		if !envName.MatchString(name) {
			return nil, errors.New("--env takes NAME=VALUE or NAME, where a name is letters, digits and _, as in --env REGION=eu")
		}
		if !given {
			value = getenv(name)
		}
		// A CI system sets a secret that it lacks to nothing, and the server would be blamed for the failed logins.
		if !given && value == "" {
			return nil, fmt.Errorf("--env %s: the environment has no value for %[1]s: export it, or give --env %[1]s=VALUE", name)
		}
		values[name] = value
	}
	return values, nil
}
