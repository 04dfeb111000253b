package swarm

import (
	"fmt"
	"math/rand/v2"
	"time"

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
	party    *Party // nil unless a program outside arena plays the bot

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

// distribute gives each loop's scheduler its bots and parties, in the order of their numbers.
func distribute(plan Plan, loops int) []scheduler {
	groups, byLoop := plan.Scenario.Groups, make([]scheduler, loops)
	ranks := make([]int, len(groups))
	for number, block := range blocks(plan.Scenario) {
		group, rank := &groups[block.group], ranks[block.group]
		ranks[block.group] += block.count
		if number%plan.Shard.Of != plan.Shard.Index {
			continue
		}
		s := &byLoop[number/plan.Shard.Of%loops]
		if group.Exec == "" {
			s.bots = append(s.bots, newBot(plan, block.first, block.group, rank))
			continue
		}
		party := &Party{First: block.first, Count: block.count, Group: group}
		for i := range block.count {
			b := newBot(plan, block.first+i, block.group, rank+i)
			b.party = party
			party.bots = append(party.bots, b)
		}
		s.parties = append(s.parties, party)
	}
	return byLoop
}

// newBot returns bot number index. rank is how many bots of its group come before it.
func newBot(plan Plan, index, group, rank int) *bot {
	b := &bot{index: index, group: group, room: plan.Scenario.Groups[group].Room}
	if perRoom := plan.Scenario.Groups[group].PerRoom; perRoom > 0 {
		b.room = fmt.Sprintf("%s-%d", b.room, rank/perRoom+1)
	}
	b.source.state.Seed(plan.Scenario.Seed, uint64(2*index))
	b.source.Rand = *rand.New(&b.source.state)
	b.schedule = rand.New(rand.NewPCG(plan.Scenario.Seed, uint64(2*index+1)))
	return b
}

// leave ends the bot's part. One that is still joining leaves once it is in, so that a join that hangs is seen to fail.
func (b *bot) leave(now time.Duration) {
	b.wanted, b.returning = false, false
	switch {
	case b.session == nil:
		b.measures.StopWaiting(now)
	case b.session.Admitted():
		b.session.leaveOnceConnected()
	}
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
