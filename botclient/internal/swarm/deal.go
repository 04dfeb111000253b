package swarm

import (
	"iter"
	"slices"

	"github.com/arena/arena/internal/groupmix"
	"github.com/arena/arena/scenarios"
)

// block is bots with consecutive numbers that run in one place: a single bot, or all those of one process.
type block struct{ group, first, count int }

// blocks divides a scenario's bots, in the order of their numbers. A process's bots come and go together, so no block
// reaches across the count that the ramp or a stage ends on: at 30 bots and then 100, processes of 20 play 20, 10, 20, 20, 20 and 10.
func blocks(s scenarios.Scenario) iter.Seq2[int, block] {
	weights, levels := make([]int, len(s.Groups)), []int{0}
	for i, group := range s.Groups {
		weights[i] = group.Count
		levels[0] += group.Count
	}
	for _, stage := range s.Stages {
		levels = append(levels, stage.Count)
	}
	slices.Sort(levels)
	return func(yield func(int, block) bool) {
		order := groupmix.Order(weights, s.Peak())
		left, early := make([]int, len(weights)), make([]int, len(weights)) // by group: bots yet to be dealt, and dealt before their turn
		number, next := 0, 0
		for _, level := range levels {
			turns := order[next:level]
			for _, group := range turns {
				left[group]++
			}
			for _, group := range turns {
				if early[group] > 0 {
					early[group]--
					continue
				}
				count := min(max(1, s.Groups[group].PerProcess), left[group])
				if !yield(number, block{group, next, count}) {
					return
				}
				left[group], early[group] = left[group]-count, count-1
				number, next = number+1, next+count
			}
		}
	}
}

// Shard is one machine's part of a run: every Of-th bot from number Index. A process's bots count as one.
type Shard struct{ Index, Of int }

// ShardSizes returns how many of a scenario's bots fall to each of so many shards.
func ShardSizes(s scenarios.Scenario, shards int) []int {
	sizes := make([]int, shards)
	for number, b := range blocks(s) {
		sizes[number%shards] += b.count
	}
	return sizes
}
