package swarm

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/arena/arena/internal/groupmix"
	"github.com/arena/arena/scenarios"
)

func TestAProcessNeverSpansALevel(t *testing.T) {
	s := scenarios.Scenario{Groups: []scenarios.Group{{Count: 30, PerProcess: 20}}, Stages: []scenarios.Stage{{Count: 100}, {Count: 0}}}
	var counts []int
	for _, b := range blocks(s) {
		counts = append(counts, b.count)
	}
	if want := []int{20, 10, 20, 20, 20, 10}; !slices.Equal(counts, want) {
		t.Errorf("got %v, want %v", counts, want)
	}
	if got, want := ShardSizes(s, 4), []int{40, 20, 20, 20}; !slices.Equal(got, want) {
		t.Errorf("the shards have %v, want %v", got, want)
	}
}

func TestBlocksKeepEachLevelsMixOfGroups(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var s scenarios.Scenario
		var weights []int
		levels := []int{0}
		for range rapid.IntRange(1, 4).Draw(t, "groups") {
			g := scenarios.Group{Count: rapid.IntRange(1, 30).Draw(t, "count"), PerProcess: rapid.IntRange(0, 12).Draw(t, "per process")}
			s.Groups, weights, levels[0] = append(s.Groups, g), append(weights, g.Count), levels[0]+g.Count
		}
		for _, count := range rapid.SliceOfN(rapid.IntRange(0, 200), 0, 4).Draw(t, "stages") {
			s.Stages, levels = append(s.Stages, scenarios.Stage{Count: count}), append(levels, count)
		}
		var groupOf []int
		for _, b := range blocks(s) {
			spans := func(level int) bool { return b.first < level && level < b.first+b.count }
			if b.first != len(groupOf) || b.count < 1 || b.count > max(1, s.Groups[b.group].PerProcess) || slices.ContainsFunc(levels, spans) {
				t.Fatalf("%+v follows %d bots", b, len(groupOf))
			}
			groupOf = append(groupOf, slices.Repeat([]int{b.group}, b.count)...)
		}
		for _, level := range levels {
			got, want := slices.Sorted(slices.Values(groupOf[:level])), slices.Sorted(slices.Values(groupmix.Order(weights, level)))
			if !slices.Equal(got, want) {
				t.Fatalf("at %d bots, the groups are %v, want %v", level, got, want)
			}
		}
	})
}
