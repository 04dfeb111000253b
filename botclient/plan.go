package botclient

import (
	"fmt"
	"maps"
	"slices"

	"github.com/arena/arena/botclient/internal/script/bundle"
	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/conformance"
	"github.com/arena/arena/internal/groupmix"
	"github.com/arena/arena/internal/judge"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/net/dial"
	"github.com/arena/arena/internal/text/secret"
	"github.com/arena/arena/scenarios"
)

// newPlan turns a scenario into what the bots do, and the rules that judge the result.
func newPlan(s scenarios.Scenario, bundles []*bundle.Bundle, options Options) (swarm.Plan, *judge.Rules, error) {
	if err := s.Validate(slices.Sorted(maps.Keys(options.Behaviors))...); err != nil {
		return swarm.Plan{}, nil, err
	}
	s = s.WithDefaults()
	cohorts, cohortOf := cohortsOf(s, options.Behaviors)
	for i, group := range s.Groups {
		if cohorts[cohortOf[i]].Expected != "" && group.Network != (scenarios.Network{}) {
			return swarm.Plan{}, nil, fmt.Errorf("group %q misbehaves on purpose, and cannot have a simulated network: remove it", group.Name)
		}
	}
	rules, err := judge.NewRules(cohorts, s.Require)
	if err != nil {
		return swarm.Plan{}, nil, err
	}
	programs, err := compileScripts(bundles)
	if err != nil {
		return swarm.Plan{}, nil, err
	}
	recorded, secrets := rules.Cohorts(), secret.NewMask(options.Token, options.Env, s.Addr)
	for i := range recorded {
		recorded[i].Remote = options.Workers > 0
	}
	launchers, err := newLaunchers(s, secrets, options)
	if err != nil {
		return swarm.Plan{}, nil, err
	}
	return swarm.Plan{
		Scenario: s, Cohorts: recorded, CohortOf: cohortOf, Shard: swarm.Shard{Of: 1}, Launchers: launchers,
		Dialer: &dial.Dialer{Sources: options.Sources, Insecure: s.Insecure, Network: options.Dial, Secrets: secrets},
		Drivers: func(group scenarios.Group) (swarm.Factory, error) {
			if group.Behavior == "" {
				return newScriptFactory(s.Addr, group, programs[scriptOf(group)], secrets, options)
			}
			return newFactory(s.Addr, group, options)
		},
	}, rules, nil
}

func judgedGroup(index int, group scenarios.Group) judge.Group {
	judged := judge.Group{Index: index, Name: group.Name, InFrames: group.Exec != ""}
	if group.Network != (scenarios.Network{}) {
		judged.Network = group.Network.String()
	}
	return judged
}

// cohortsOf puts the honest groups that share a target together. It returns the cohort of each group.
func cohortsOf(s scenarios.Scenario, ownBehaviors map[string]Behavior) (cohorts []judge.Cohort, cohortOf []int) {
	var weights []int
	for index, group := range s.Groups {
		own := judge.Cohort{Name: group.Name, Target: measure.Target{TickRate: group.TickRate, StateRate: group.StateRate}}
		if ownBehaviors[group.Behavior] == nil {
			own.Expected = conformance.Abuses[group.Behavior].Expected
		}
		i := slices.IndexFunc(cohorts, func(c judge.Cohort) bool { return c.Target == own.Target && c.Expected+own.Expected == "" })
		if i < 0 {
			i, cohorts = len(cohorts), append(cohorts, own)
		} else {
			cohorts[i].Name += ", " + own.Name
		}
		if own.Expected == "" {
			cohorts[i].Groups = append(cohorts[i].Groups, judgedGroup(index, group))
		}
		cohortOf, weights = append(cohortOf, i), append(weights, group.Count)
	}
	for _, group := range groupmix.Order(weights, s.Peak()) {
		cohorts[cohortOf[group]].Bots++
	}
	return cohorts, cohortOf
}
