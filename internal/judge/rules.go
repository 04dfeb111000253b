// Package judge turns what a run measured into checks, a verdict and a report. [Decide] gives every verdict.
//
// A check is missed either on what is known, which is a FAIL, or only with the unknown time counted, which is INVALID.
// docs/verdict.md has all the rules.
package judge

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/require"
)

// Cohort is a set of bots that are judged together.
type Cohort struct {
	Name   string
	Target measure.Target
	Bots   int
	Groups []Group // none for abusive bots
	// Expected is how the server should respond to these bots' abuse, as in
	// "Close(flood)". Such bots have that one check, and no part in any measure.
	Expected string
}

func (c Cohort) abusive() bool { return c.Expected != "" }

// Rules holds the checks of one run.
type Rules struct {
	cohorts []Cohort
	user    []require.Requirement // in force, without those that later ones replaced
}

// NewRules combines the default checks with the user's requirements.
func NewRules(cohorts []Cohort, requirements []string) (*Rules, error) {
	r := &Rules{cohorts: cohorts}
	for _, text := range requirements {
		requirement, err := require.Parse(text)
		if err != nil {
			return nil, err
		}
		if err := r.checkGroupName(requirement); err != nil {
			return nil, err
		}
		r.user = append(slices.DeleteFunc(r.user, requirement.Replaces), requirement)
	}
	anyTarget := measure.Target{TickRate: 1, StateRate: 1}
	if len(r.paceDefaults(anyTarget))+len(r.botDefaults())+len(r.userLimits()) == 0 {
		return nil, errors.New("every check is off, so the run could not fail: keep or require at least one")
	}
	return r, nil
}

func (r *Rules) honestBots() (bots int) {
	for _, cohort := range r.cohorts {
		if !cohort.abusive() {
			bots += cohort.Bots
		}
	}
	return bots
}

// paceDefaults returns the default checks that depend on a target.
func (r *Rules) paceDefaults(target measure.Target) []require.Requirement {
	atMost := func(name, stat string, limit time.Duration) require.Requirement {
		return require.Requirement{Measure: name, Stat: stat, Op: require.AtMost, Limit: float64(limit)}
	}
	return r.unreplaced(
		require.Requirement{Measure: measure.TickRate, Op: require.Near, Limit: target.TickRate},
		require.Requirement{Measure: measure.StateRate, Op: require.Near, Limit: target.StateRate},
		atMost(measure.Arrival, require.P99, measure.Periods(measure.UsualGapPeriods, target.StateRate)),
		atMost(measure.Arrival, require.Max, measure.Periods(measure.LongestGapPeriods, target.StateRate)),
		atMost(measure.Tick, require.P99, measure.Period(target.TickRate)/2),
		atMost(measure.InputAck, require.P99, measure.Periods(measure.AckPeriods, target.StateRate)),
	)
}

// waitDefaults returns the default checks of a run in which a bot waited.
func (r *Rules) waitDefaults() []require.Requirement {
	limit := float64(measure.DefaultLongestWait)
	return r.unreplaced(require.Requirement{Measure: measure.Wait, Stat: require.Max, Op: require.AtMost, Limit: limit})
}

func (r *Rules) botDefaults() []require.Requirement {
	defaults := []require.Requirement{{Measure: measure.Joined, Op: require.Exactly, Limit: 100, Percent: true}}
	statesAreOff := func(u require.Requirement) bool { return u.Measure == measure.StateRate && u.Op == require.Off }
	if !slices.ContainsFunc(r.user, statesAreOff) {
		defaults = append(defaults, require.Requirement{Measure: measure.Played, Op: require.Exactly, Limit: 100, Percent: true})
	}
	return r.unreplaced(append(defaults,
		require.Requirement{Measure: measure.Dropped, Op: require.Exactly},
		require.Requirement{Measure: measure.Violations, Op: require.Exactly},
	)...)
}

func (r *Rules) unreplaced(defaults ...require.Requirement) []require.Requirement {
	return slices.DeleteFunc(defaults, func(d require.Requirement) bool {
		return slices.ContainsFunc(r.user, func(u require.Requirement) bool { return u.Replaces(d) })
	})
}

func (r *Rules) userLimits() []require.Requirement {
	return slices.DeleteFunc(slices.Clone(r.user), func(u require.Requirement) bool { return u.Op == require.Off })
}

// Cohorts returns the cohorts as the recorders need them.
func (r *Rules) Cohorts() []measure.Cohort {
	cohorts := make([]measure.Cohort, len(r.cohorts))
	for i, cohort := range r.cohorts {
		cohorts[i] = measure.Cohort{Target: cohort.Target, Abusive: cohort.abusive(), Limits: r.limits(cohort.Target), ByGroup: r.byGroup()}
	}
	return cohorts
}

// limits derives the checks on single rooms, bots and seconds from those on the
// whole run, so that whatever the user has loosened or turned off stays so.
func (r *Rules) limits(target measure.Target) measure.Limits {
	limits := measure.Limits{P99: map[string]time.Duration{}}
	limits.Rates[cell.Ticks] = cell.Band{Target: target.TickRate, Most: math.Inf(1), PerState: target.PerState()}
	limits.Rates[cell.States] = cell.Band{Target: target.StateRate, Most: math.Inf(1), PerState: 1}
	for _, limit := range slices.Concat(r.paceDefaults(target), r.waitDefaults(), r.userLimits()) {
		if limit.Group != "" {
			continue
		}
		longest := time.Duration(limit.Limit)
		if coversParts(limit) {
			limits.P99[limit.Measure] = longest
		}
		switch {
		case limit.Measure == measure.TickRate:
			narrow(&limits.Rates[cell.Ticks], limit, target)
		case limit.Measure == measure.StateRate:
			narrow(&limits.Rates[cell.States], limit, target)
		case !limit.IsTimed() || !limit.Op.IsCeiling():
		case limit.Measure == measure.Arrival && limit.Stat == require.Max:
			limits.LongestGap = longest
			if slices.Contains(r.user, limit) {
				limits.Pause = longest
			}
		case limit.Measure == measure.Wait && (limits.Wait == 0 || longest < limits.Wait):
			limits.Wait = longest
		}
	}
	return limits
}

// coversParts reports whether r also limits the share of each room's samples, and each bot's, that exceed it.
func coversParts(r require.Requirement) bool { return r.Stat == require.P99 && r.Op.IsCeiling() }

// narrow applies a limit on a rate.
func narrow(band *cell.Band, r require.Requirement, target measure.Target) {
	band.Own = r.Op != require.Near
	if !r.Op.IsCeiling() {
		band.Least = r.Limit
	}
	if !r.Op.IsFloor() {
		band.Most = r.Limit
	}
	if !band.Own {
		gain, _ := roundingGain(target)
		band.Most *= gain
	}
}

// roundingGain is how much faster a server runs if it cuts its period to whole milliseconds, as in 33 for 30 Hz.
// Its loop may run at either rate, so this is for the one that gains more.
func roundingGain(target measure.Target) (gain, ofRate float64) {
	for _, rate := range []float64{target.TickRate, target.StateRate} {
		periodMs := 1000 / rate
		if own := periodMs / max(1, math.Floor(periodMs+1e-9)); own > gain {
			gain, ofRate = own, rate
		}
	}
	return gain, ofRate
}
