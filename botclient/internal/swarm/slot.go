package swarm

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/arena/arena/internal/apportion"
	"github.com/arena/arena/internal/judge/measure"
)

// slot is one bot of the run, through all its stays. Its number alone decides its
// group, room and random numbers, so it is the same bot on any worker of any machine.
type slot struct {
	index    int
	group    int
	room     string
	source   source     // the driver's
	schedule *rand.Rand // for churn, apart so that a behaviour cannot shift it
	standing measure.Standing

	wanted    bool
	queued    bool
	queuedAt  time.Duration
	returning bool // its last stay ended with the plan to come back
	tried     bool
	stay      *Session // nil between stays
	rejoin    timer    // pending while the bot is away
}

// source keeps a generator and its state in one cache line.
type source struct {
	rand.Rand
	state rand.PCG
}

// deal returns the slots of each worker, in the order of their numbers.
func deal(plan Plan, workers int) [][]*slot {
	groups := plan.Scenario.Groups
	weights, ranks := make([]int, len(groups)), make([]int, len(groups))
	for i, group := range groups {
		weights[i] = group.Count
	}
	hands := make([][]*slot, workers)
	for index, group := range apportion.Order(weights, plan.Scenario.Peak()) {
		rank := ranks[group]
		ranks[group]++
		if index%plan.Share.Of != plan.Share.Index {
			continue
		}
		s := &slot{index: index, group: group, room: groups[group].Room}
		if perRoom := groups[group].PerRoom; perRoom > 0 {
			s.room = fmt.Sprintf("%s-%d", s.room, rank/perRoom+1)
		}
		s.source.state.Seed(plan.Scenario.Seed, uint64(2*index))
		s.source.Rand = *rand.New(&s.source.state)
		s.schedule = rand.New(rand.NewPCG(plan.Scenario.Seed, uint64(2*index+1)))
		hand := &hands[index/plan.Share.Of%workers]
		*hand = append(*hand, s)
	}
	return hands
}

// around draws a time between half and one and a half of mean.
func (s *slot) around(mean time.Duration) time.Duration {
	return time.Duration(float64(mean) * (0.5 + s.schedule.Float64()))
}
