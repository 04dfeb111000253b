package scenarios

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/require"
	"github.com/arena/arena/internal/text/suggest"
	"github.com/arena/arena/proto"
)

// MaxBots is the most bots that a scenario may have at one time.
const MaxBots = 2_000_000

const (
	maxGroups   = 64
	maxStages   = 1000
	maxRequire  = 100
	maxDuration = 30 * 24 * time.Hour
	minStay     = 100 * time.Millisecond

	maxCommandBytes = 32 << 10
	maxPerProcess   = 10_000
)

// Behaviors lists the built-in behaviours.
func Behaviors() []string {
	return []string{
		"random", "idle", "chaser", "wanderer",
		"stop-reading", "silent", "flood", "garbage", "oversized", "old-seqs", "bad-keys", "dribble", "reset",
	}
}

// valueError is a bad value, under a path such as groups.0.count, which a file can turn into a line.
type valueError struct{ path, problem string }

func (e *valueError) Error() string { return e.problem }

func check(ok bool, path, problem string) error {
	if ok {
		return nil
	}
	return &valueError{path, problem}
}

// Validate reports the first thing that keeps s from running.
// ownBehaviors names the behaviours that exist besides the built-in ones.
func (s Scenario) Validate(ownBehaviors ...string) error {
	err := cmp.Or(
		check(len(s.Groups) > 0, "groups", "there are no bots: add groups, as in \"groups: [{count: 20}]\""),
		check(len(s.Groups) <= maxGroups, "groups", fmt.Sprintf("there are over %d groups: merge some", maxGroups)),
		check(len(s.Stages) <= maxStages, "stages", fmt.Sprintf("there are over %d stages: merge some", maxStages)),
		check(len(s.Require) <= maxRequire, "require", fmt.Sprintf("there are over %d requirements: remove some", maxRequire)),
		checkRate("", "tick_rate", s.TickRate), checkRate("", "state_rate", s.StateRate),
		checkDuration("", "ramp", s.Ramp), checkDuration("", "duration", s.Duration), checkDuration("", "join_timeout", s.JoinTimeout),
	)
	for i, stage := range s.Stages {
		path := fmt.Sprintf("stages.%d.", i)
		err = cmp.Or(err, checkDuration(path, "duration", stage.Duration), checkCount(path, stage.Count, 0),
			check(stage.Duration > 0, path+"duration", "a stage needs a duration, as in 30s"))
	}
	for i, group := range s.Groups {
		err = cmp.Or(err, group.validate(fmt.Sprintf("groups.%d.", i), slices.Concat(Behaviors(), ownBehaviors)))
	}
	for i, text := range s.Require {
		if _, problem := require.Parse(text); problem != nil {
			err = cmp.Or(err, check(false, fmt.Sprintf("require.%d", i), problem.Error()))
		}
	}
	return cmp.Or(err, check(s.Peak() <= MaxBots, "groups", fmt.Sprintf("the groups add up to over %d bots: use fewer", MaxBots)))
}

func (g Group) validate(path string, behaviors []string) error {
	longestRoom := g.Room
	if g.PerRoom > 0 {
		longestRoom = fmt.Sprintf("%s-%d", g.Room, MaxBots)
	}
	roomProblem := proto.Join{Name: "bot", Room: longestRoom}.Validate()
	networkProblem := g.Network.validate()
	inMatch := strings.HasPrefix(g.Room, "match/")
	return cmp.Or(
		checkCount(path, g.Count, 1), g.validateExec(path),
		check(g.Behavior == "" || g.Script+g.Source == "", path+"behavior", "a group has a behavior or a script: remove one of them"),
		check(g.Behavior == "" || slices.Contains(behaviors, g.Behavior), path+"behavior",
			fmt.Sprintf("there is no behavior %.64q: %s", g.Behavior, suggest.Among(g.Behavior, behaviors))),
		check(roomProblem == nil, path+"room", fmt.Sprintf("this room cannot be asked for: %v", roomProblem)),
		check(networkProblem == nil, path+"network", fmt.Sprint(networkProblem)),
		check(g.PerRoom >= 0, path+"per_room", "per_room cannot be negative"),
		check(g.PerRoom == 0 || g.Room != "", path+"per_room", "per_room numbers a room's name: add one, as in \"room: match/cup\""),
		checkRate(path, "input_rate", g.InputRate), checkRate(path, "tick_rate", g.TickRate), checkRate(path, "state_rate", g.StateRate),
		checkDuration(path+"churn.", "stay", g.Churn.Stay), checkDuration(path+"churn.", "away", g.Churn.Away),
		check(g.MatchLength == 0 || (g.MatchLength%time.Second == 0 && g.MatchLength > 0 && g.MatchLength <= time.Hour),
			path+"match_length", "match_length must be whole seconds, from 1s to 1h"),
		check(g.MatchLength == 0 || inMatch, path+"match_length", "match_length is for a match: add \"room: match/NAME\""),
		check(!g.Churn.Resume || inMatch, path+"churn.resume", "only a match holds a seat to resume: add \"room: match/NAME\""),
		check(g.Churn == Churn{} || g.Churn.Stay >= minStay, path+"churn.stay",
			fmt.Sprintf("churn needs a stay of at least %s, as in \"churn: {stay: 30s, away: 2s}\"", minStay)),
	)
}

// validateExec refuses the settings that cannot reach a process, which makes its own connections.
func (g Group) validateExec(path string) error {
	if g.Exec == "" {
		return check(g.PerProcess == 0, path+"per_process", "per_process is for a command: add exec, or remove it")
	}
	notPassedOn := func(unset bool, key string) error {
		return check(unset, path+key, fmt.Sprintf("arena cannot pass %s on to a command: remove it, and set it in the command itself", key))
	}
	return cmp.Or(
		check(g.Behavior+g.Script+g.Source == "", path+"exec", "a group has a command, a script or a behavior: keep one of them"),
		check(len(g.Exec) <= maxCommandBytes, path+"exec",
			fmt.Sprintf("the command is over %d bytes: move its settings to a file", maxCommandBytes)),
		check(0 <= g.PerProcess && g.PerProcess <= maxPerProcess, path+"per_process",
			fmt.Sprintf("per_process must be from 1 to %d, not %d", maxPerProcess, g.PerProcess)),
		check(g.Network == Network{}, path+"network",
			"a command's packets do not pass through arena, so it cannot simulate a network for them: remove it, or use tc netem"),
		notPassedOn(g.Room == "", "room"), notPassedOn(g.PerRoom == 0, "per_room"), notPassedOn(!g.Deltas, "deltas"),
		notPassedOn(g.MatchLength == 0, "match_length"), notPassedOn(!g.Churn.Resume, "churn.resume"),
	)
}

func checkCount(path string, count, least int) error {
	return check(least <= count && count <= MaxBots, path+"count",
		fmt.Sprintf("count must be from %d to %d, not %d", least, MaxBots, count))
}

func checkRate(path, key string, rate float64) error {
	return check(rate == 0 || (measure.MinRate <= rate && rate <= measure.MaxRate), path+key,
		fmt.Sprintf("%s must be from %v to %v a second, not %v", key, measure.MinRate, measure.MaxRate, rate))
}

func checkDuration(path, key string, d time.Duration) error {
	return check(0 <= d && d <= maxDuration, path+key, fmt.Sprintf("%s must be from 0s to 30 days, not %s", key, d))
}
