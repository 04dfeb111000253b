package run

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/arena/arena/internal/conformance"
	"github.com/arena/arena/scenarios"
)

const (
	untilInterrupted = 30 * 24 * time.Hour // the longest run there is

	// walker drives a client that has no script of its own.
	walker = `function onInput(bot, seq) {
  const maybe = () => bot.random() < 0.5;
  if (seq % 10 === 1) bot.press({ up: maybe(), down: maybe(), left: maybe(), right: maybe() });
}`
)

// AtPeak returns s without its stages, with the most bots that they reached.
func AtPeak(s scenarios.Scenario) scenarios.Scenario {
	peak := s.Peak()
	s.Stages = nil
	return s.WithPeak(peak)
}

// SoakScenario gives a fifth of the bots churn, since joins and leaves are where leaks show.
func SoakScenario(regulars scenarios.Group, duration time.Duration) scenarios.Scenario {
	visitors := regulars
	visitors.Name, visitors.Count = "visitors", regulars.Count/5
	visitors.Churn = scenarios.Churn{Stay: min(max(duration/4, 2*time.Second), 15*time.Second), Away: time.Second}
	regulars.Name, regulars.Count = "regulars", regulars.Count-visitors.Count
	s := scenarios.Scenario{Name: "soak", Duration: duration, Groups: []scenarios.Group{regulars}}
	if visitors.Count > 0 {
		s.Groups = append(s.Groups, visitors)
	}
	return s
}

// Traced returns s with so many bots of one group, which play until they are interrupted and are not judged.
func Traced(s scenarios.Scenario, group scenarios.Group, bots int) scenarios.Scenario {
	if group.Script+group.Exec == "" {
		group.Source = walker
	}
	group.Count = bots
	s.Groups = []scenarios.Group{group}
	s.Ramp, s.Duration, s.Stages = 0, untilInterrupted, nil
	s.Require = nil
	return s
}

// FirstScripted loads a scenario, and finds its first group that has a script or a command.
func FirstScripted(name string) (scenarios.Scenario, scenarios.Group, error) {
	s, err := scenarios.Load(name)
	for _, group := range s.Groups {
		if group.Script+group.Exec != "" {
			return s, group, err
		}
	}
	return s, scenarios.Group{}, cmp.Or(err, fmt.Errorf("%s has no script or command to show: use \"arena run\" for it", name))
}

// OnNetwork returns s with all its honest bots behind one simulated link.
func OnNetwork(s scenarios.Scenario, network scenarios.Network) scenarios.Scenario {
	s.Groups = slices.Clone(s.Groups)
	for i, group := range s.Groups {
		if _, abusive := conformance.Abuses[group.Behavior]; !abusive {
			s.Groups[i].Network = network
		}
	}
	return s
}
