// Package scenarios describes a run: which bots play, for how long, and what
// they require of the server. It reads scenario files and holds the built-in ones.
package scenarios

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/arena/arena/internal/groupmix"
)

// Scenario is one run. Its bots join over Ramp and play for Duration, and then
// their number follows the Stages. A zero field takes its default.
type Scenario struct {
	Name        string        `yaml:"name,omitempty"`
	Description string        `yaml:"description,omitempty"`
	Addr        string        `yaml:"addr,omitempty"`     // default 127.0.0.1:7777
	Insecure    bool          `yaml:"insecure,omitempty"` // accept any TLS certificate
	Seed        uint64        `yaml:"seed"`
	TickRate    float64       `yaml:"tick_rate,omitempty"`  // the target; default 20
	StateRate   float64       `yaml:"state_rate,omitempty"` // default TickRate
	Ramp        time.Duration `yaml:"ramp,omitempty"`
	Duration    time.Duration `yaml:"duration,omitempty"`     // default 10s, unless there are Stages
	JoinTimeout time.Duration `yaml:"join_timeout,omitempty"` // the time to get in, or to connect again; default 10s
	Stages      []Stage       `yaml:"stages,omitempty"`
	Groups      []Group       `yaml:"groups"`
	Require     []string      `yaml:"require,omitempty"` // such as "arrival.p99 <= 60ms"
}

// Stage takes the number of bots to Count, in a straight line. The groups keep their proportions.
type Stage struct {
	Duration time.Duration `yaml:"duration"`
	Count    int           `yaml:"count"`
}

// Group is a number of bots that play alike.
type Group struct {
	Name     string `yaml:"name,omitempty"`
	Count    int    `yaml:"count"`
	Behavior string `yaml:"behavior,omitempty"` // default "random", unless there is a Script or an Exec
	Script   string `yaml:"script,omitempty"`   // names Source, whose imports are relative to it; only Load reads the file
	Source   string `yaml:"source,omitempty"`   // the script's JavaScript or TypeScript
	// Exec is a command whose processes play the bots, in place of a Behavior or a Script. No shell runs it.
	Exec       string `yaml:"exec,omitempty"`
	PerProcess int    `yaml:"per_process,omitempty"` // the bots that each process plays; default 1
	Room       string `yaml:"room,omitempty"`        // default any open room
	// PerRoom spreads the group over Room-1, Room-2 and so on, with this many in each.
	PerRoom   int     `yaml:"per_room,omitempty"`
	InputRate float64 `yaml:"input_rate,omitempty"` // default TickRate
	TickRate  float64 `yaml:"tick_rate,omitempty"`  // default the scenario's
	StateRate float64 `yaml:"state_rate,omitempty"` // default the group's TickRate if set, or else the scenario's StateRate
	Churn     Churn   `yaml:"churn,omitempty"`
	Deltas    bool    `yaml:"deltas,omitempty"`  // ask for deltas in place of whole states
	Network   Network `yaml:"network,omitempty"` // simulated for each bot
	// MatchLength is what a bot chooses when it is the host of a match/ room; default the server's.
	MatchLength time.Duration `yaml:"match_length,omitempty"`
}

// Churn makes each bot leave and rejoin. Both times are means: each one is drawn between half and one and a half of it.
type Churn struct {
	Stay time.Duration `yaml:"stay"`
	Away time.Duration `yaml:"away"`
	// Resume makes a bot in a match cut its connection and take its seat back, in place of leaving.
	Resume bool `yaml:"resume,omitempty"`
}

// WithDefaults returns a copy of s with every default filled in.
func (s Scenario) WithDefaults() Scenario {
	s.Addr = cmp.Or(s.Addr, "127.0.0.1:7777")
	s.TickRate = cmp.Or(s.TickRate, 20)
	s.StateRate = cmp.Or(s.StateRate, s.TickRate)
	s.JoinTimeout = cmp.Or(s.JoinTimeout, 10*time.Second)
	if len(s.Stages) == 0 {
		s.Duration = cmp.Or(s.Duration, 10*time.Second)
	}
	s.Groups = slices.Clone(s.Groups)
	for i := range s.Groups {
		g := &s.Groups[i]
		kind := "script"
		if g.Exec != "" {
			kind, g.PerProcess = "exec", cmp.Or(g.PerProcess, 1)
		} else if g.Script == "" && g.Source == "" {
			g.Behavior = cmp.Or(g.Behavior, "random")
		}
		if g.Name == "" {
			g.Name = fmt.Sprintf("%d: %s", i+1, cmp.Or(g.Behavior, kind))
		}
		g.StateRate = cmp.Or(g.StateRate, g.TickRate, s.StateRate)
		g.TickRate = cmp.Or(g.TickRate, s.TickRate)
		g.InputRate = cmp.Or(g.InputRate, g.TickRate)
	}
	return s
}

// Peak returns the most bots that s has at one time.
func (s Scenario) Peak() (bots int) {
	for _, g := range s.Groups {
		bots += g.Count
	}
	for _, stage := range s.Stages {
		bots = max(bots, stage.Count)
	}
	return bots
}

// WithPeak returns a copy of s with all counts scaled so that its Peak is bots.
// A group keeps at least one bot as long as there are as many bots as groups.
func (s Scenario) WithPeak(bots int) Scenario {
	peak := int64(max(1, s.Peak()))
	scale := func(count int) int { return int((int64(count)*int64(bots) + peak - 1) / peak) }
	weights, total := make([]int, len(s.Groups)), 0
	s.Groups, s.Stages = slices.Clone(s.Groups), slices.Clone(s.Stages)
	for i, g := range s.Groups {
		weights[i], total = g.Count, total+g.Count
		s.Groups[i].Count = 0
	}
	for _, group := range groupmix.Order(weights, min(bots, max(scale(total), len(weights)))) {
		s.Groups[group].Count++
	}
	s.Groups = slices.DeleteFunc(s.Groups, func(g Group) bool { return g.Count == 0 })
	for i, stage := range s.Stages {
		s.Stages[i].Count = scale(stage.Count)
	}
	return s
}
