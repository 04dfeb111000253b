package main

import (
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spf13/cobra"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/cmd/arena/internal/console"
	"github.com/arena/arena/internal/testkit/servergen"
	"github.com/arena/arena/scenarios"
)

// suggestion matches a flag and its value, which may be quoted.
var suggestion = regexp.MustCompile(`(--[a-z-]+) (?:'([^']+)'|([0-9.e+-]*[0-9]))`)

func TestEverySuggestedFlagIsAccepted(t *testing.T) {
	deaf := servergen.Fault{Kind: servergen.Deaf, Room: servergen.All, Bot: servergen.All, To: servergen.Forever}
	for name, c := range map[string]struct {
		game servergen.Game
		want string
	}{
		"fewer states":           {servergen.Game{TickRate: 20, StateRate: 1}, "--state-rate=1"},
		"under one a second":     {servergen.Game{TickRate: 0.5, StateRate: 0.5}, "--tick-rate=0.5"},
		"two other rates":        {servergen.Game{TickRate: 128, StateRate: 16}, "--tick-rate=128 --state-rate=16"},
		"a rate that is not set": {servergen.Game{TickRate: 33.4, StateRate: 33.4}, "--tick-rate=33.4"},
		"the highest rate":       {servergen.Game{TickRate: 499, StateRate: 499}, "--tick-rate=499"},
		"ticks past the highest": {servergen.Game{TickRate: 800, StateRate: 20}, ""},
		"states past it":         {servergen.Game{TickRate: 800, StateRate: 800, NoTicks: true}, ""},
		"an ack that is empty":   {servergen.Game{TickRate: 20, StateRate: 20, Fault: deaf}, "--require=input_ack off"},
	} {
		c.game.Bots, c.game.RoomSize = 1, 1
		scenario := scenarios.Scenario{
			Addr: "tcp://127.0.0.1:7777", Duration: 10 * time.Second, Groups: []scenarios.Group{{Count: 1, Source: c.game.Script()}},
		}
		said := diagnosisOf(t, c.game, scenario)
		var args []string
		for _, match := range suggestion.FindAllStringSubmatch(said, -1) {
			args = append(args, match[1]+"="+match[2]+match[3])
		}
		if got := strings.Join(args, " "); got != c.want || said == "" {
			t.Errorf("%s: got %q, want %q, from %q", name, got, c.want, said)
		}

		flags, cmd := (&process{&console.Console{}}).newLoadFlags(), &cobra.Command{}
		flags.addRunFlags(cmd, defaultAddr)
		if err := cmd.ParseFlags(args); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if _, err := flags.override(scenario); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func diagnosisOf(t *testing.T, game servergen.Game, scenario scenarios.Scenario) (said string) {
	synctest.Test(t, func(t *testing.T) {
		server := servergen.Start(game)
		defer server.Close()
		report, err := botclient.Run(t.Context(), scenario, botclient.Options{Dial: server.ServeInMemory(), Log: server.Log()})
		if err != nil {
			t.Fatal(err)
		}
		said = strings.Join(report.Diagnosis, " ")
	})
	return said
}
