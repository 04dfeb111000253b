// Package judge turns what a run measured into checks, a verdict and a report.
//
// A check that fails also says whether the generator could have caused that.
// This only ever decides between FAIL and INVALID: nothing excuses a failure into a PASS.
package judge

import (
	"errors"
	"slices"
	"time"

	"github.com/arena/arena/internal/judge/measure"
)

// Cohort is a set of bots that are judged together.
type Cohort struct {
	Name   string
	Target measure.Target
	Bots   int
	// Promise is what the server owes these bots for misbehaving, as in
	// "Close(flood)". Such bots have that one check, and no part in any measure.
	Promise string
}

// Rules holds the checks of one run.
type Rules struct {
	cohorts []Cohort
	user    []Requirement // in force, without those that later ones replaced
}

// NewRules combines the default checks with the user's requirements.
func NewRules(cohorts []Cohort, require []string) (*Rules, error) {
	r := &Rules{cohorts: cohorts}
	for _, text := range require {
		requirement, err := Parse(text)
		if err != nil {
			return nil, err
		}
		r.user = append(slices.DeleteFunc(r.user, requirement.replaces), requirement)
	}
	anyTarget := measure.Target{TickRate: 1, StateRate: 1}
	if len(r.paceDefaults(anyTarget))+len(r.botDefaults())+len(r.userLimits()) == 0 {
		return nil, errors.New("every check is off, so the run could not fail: keep or require at least one")
	}
	return r, nil
}

// paceDefaults returns the default checks that depend on a target.
func (r *Rules) paceDefaults(target measure.Target) []Requirement {
	tick, state := float64(measure.Period(target.TickRate)), float64(measure.Period(target.StateRate))
	return r.unreplaced(
		Requirement{measure: tickRate, op: near, limit: target.TickRate},
		Requirement{measure: stateRate, op: near, limit: target.StateRate},
		Requirement{measure: measure.Arrival, stat: statP99, op: atMost, limit: 1.5 * state},
		Requirement{measure: measure.Arrival, stat: statMax, op: atMost, limit: 5 * state},
		Requirement{measure: measure.Tick, stat: statP99, op: atMost, limit: tick / 2},
		Requirement{measure: measure.InputAck, stat: statP99, op: atMost, limit: 3 * state},
	)
}

func (r *Rules) botDefaults() []Requirement {
	return r.unreplaced(
		Requirement{measure: joined, op: exactly, limit: 100, percent: true},
		Requirement{measure: dropped, op: exactly},
		Requirement{measure: violations, op: exactly},
	)
}

func (r *Rules) unreplaced(defaults ...Requirement) []Requirement {
	return slices.DeleteFunc(defaults, func(d Requirement) bool {
		return slices.ContainsFunc(r.user, func(u Requirement) bool { return u.replaces(d) })
	})
}

func (r *Rules) userLimits() []Requirement {
	return slices.DeleteFunc(slices.Clone(r.user), func(u Requirement) bool { return u.op == off })
}

// Cohorts tells the recorders what the checks will need.
func (r *Rules) Cohorts() []measure.Cohort {
	cohorts := make([]measure.Cohort, len(r.cohorts))
	for i, cohort := range r.cohorts {
		cohorts[i] = measure.Cohort{Target: cohort.Target, Offends: cohort.Promise != "", P99Limits: map[string]time.Duration{}}
		for _, limit := range slices.Concat(r.paceDefaults(cohort.Target), r.user) {
			if limit.coversRooms() {
				cohorts[i].P99Limits[limit.measure] = time.Duration(limit.limit)
			}
		}
	}
	return cohorts
}

// coversRooms reports whether r also limits the share of each room's samples that exceed it.
func (r Requirement) coversRooms() bool { return r.stat == statP99 && r.op.isCeiling() }
