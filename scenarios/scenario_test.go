package scenarios

import (
	"flag"
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func TestDefaultsFollowTheNearestRate(t *testing.T) {
	s := Scenario{TickRate: 60, StateRate: 20, Groups: []Group{{}, {TickRate: 10, Source: ";"}}}.WithDefaults()
	want := []Group{
		{Name: "1: random", Behavior: "random", TickRate: 60, StateRate: 20, InputRate: 60},
		{Name: "2: script", Source: ";", TickRate: 10, StateRate: 10, InputRate: 10},
	}
	if !reflect.DeepEqual(s.Groups, want) || s.Duration != 10*time.Second || !reflect.DeepEqual(s.WithDefaults(), s) {
		t.Errorf("got %+v", s)
	}
}

func TestWithPeakReachesItAndKeepsEveryGroup(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var s Scenario
		for _, count := range rapid.SliceOfN(rapid.IntRange(1, 500), 1, 8).Draw(t, "groups") {
			s.Groups = append(s.Groups, Group{Count: count})
		}
		for _, count := range rapid.SliceOfN(rapid.IntRange(0, 5000), 0, 4).Draw(t, "stages") {
			s.Stages = append(s.Stages, Stage{Duration: time.Second, Count: count})
		}
		before, bots := s.YAML(), rapid.IntRange(len(s.Groups), 3000).Draw(t, "bots")
		scaled := s.WithPeak(bots)
		if err := scaled.Validate(); err != nil || scaled.Peak() != bots || len(scaled.Groups) != len(s.Groups) || s.YAML() != before {
			t.Fatalf("%+v became %+v: %v", s, scaled, err)
		}
	})
}
