package swarm

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/arena/arena/internal/groupmix"
	"github.com/arena/arena/internal/judge/track"
)

// bot is one player of the run, through all its sessions. Its number alone decides its
// group, room and random numbers, so it is the same bot on any loop of any machine.
type bot struct {
	index    int
	group    int
	room     string
	source   source     // the driver's
	schedule *rand.Rand // for churn, apart so that a behaviour cannot shift it
	streams  uint32     // of random numbers, that its sessions have taken
	measures *track.Bot

	wanted    bool
	queued    bool
	queuedAt  time.Duration
	returning bool // its last session ended with the plan to come back
	tried     bool
	session   *Session // nil between sessions
	rejoin    timer    // pending while the bot is away
}

// source keeps a generator and its state in one cache line.
type source struct {
	rand.Rand
	state rand.PCG
}

// distribute returns the bots of each loop, in the order of their numbers.
func distribute(plan Plan, loops int) [][]*bot {
	groups := plan.Scenario.Groups
	weights, ranks := make([]int, len(groups)), make([]int, len(groups))
	for i, group := range groups {
		weights[i] = group.Count
	}
	byLoop := make([][]*bot, loops)
	for index, group := range groupmix.Order(weights, plan.Scenario.Peak()) {
		rank := ranks[group]
		ranks[group]++
		if index%plan.Shard.Of != plan.Shard.Index {
			continue
		}
		b := &bot{index: index, group: group, room: groups[group].Room}
		if perRoom := groups[group].PerRoom; perRoom > 0 {
			b.room = fmt.Sprintf("%s-%d", b.room, rank/perRoom+1)
		}
		b.source.state.Seed(plan.Scenario.Seed, uint64(2*index))
		b.source.Rand = *rand.New(&b.source.state)
		b.schedule = rand.New(rand.NewPCG(plan.Scenario.Seed, uint64(2*index+1)))
		loop := index / plan.Shard.Of % loops
		byLoop[loop] = append(byLoop[loop], b)
	}
	return byLoop
}

// closeSecond lets the judge see how the bot stands, as if it left now.
func (b *bot) closeSecond(now time.Duration) {
	leaving := track.Event{Kind: track.Left, Felt: now}
	if b.session == nil {
		b.measures.CloseSecond(nil, &leaving)
		return
	}
	b.session.explain(&leaving)
	b.measures.CloseSecond(b.session.Meter, &leaving)
}

// around draws a time between half and one and a half of mean.
func (b *bot) around(mean time.Duration) time.Duration {
	return time.Duration(float64(mean) * (0.5 + b.schedule.Float64()))
}
