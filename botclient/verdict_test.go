package botclient_test

import (
	"strings"
	"testing"
	"time"

	"github.com/arena/arena/internal/testkit/faultserver"
	"github.com/arena/arena/proto"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

type tick = faultserver.Tick

func withFault(fault func(*tick)) faultserver.Config { return faultserver.Config{Fault: fault} }

func TestHealthyServerPassesWithTrueFigures(t *testing.T) {
	r := trial{server: withFault(func(t *tick) { t.Work = 3 * time.Millisecond }), scenario: bots(20, 10*time.Second)}.run(t).is(reports.Pass)
	arrival, work, ack := r.Metrics["arrival"], r.Metrics["tick"], r.Metrics["input_ack"]
	r.near("arrivals", float64(arrival.Count), 20*199, 20).near("arrival.p50", arrival.P50Ms, 50, 0.05).
		near("arrival.max", arrival.MaxMs, 50, 3)
	r.near("ticks, once for each of two rooms", float64(work.Count), 2*199, 2).near("tick.p99", work.P99Ms, 3, 0.01)
	r.near("input_ack.p50, with inputs spread over the tick", ack.P50Ms, 25, 5).near("input_ack.max", ack.MaxMs, 50, 4)
	r.near("tick_rate", r.Rates["tick_rate"].Worst, 20, 0.01).near("seconds", r.took.Seconds(), 10, 0.02)
	if r.Bots != (reports.Bots{Requested: 20, Joined: 20, Played: 20}) || r.Rooms.Count != 2 {
		t.Errorf("bots %+v in %d rooms", r.Bots, r.Rooms.Count)
	}
}

func TestTickRateOffTarget(t *testing.T) {
	for rate, failed := range map[float64][]string{
		19.85: nil, 20.15: nil,
		19.7: {"tick_rate", "state_rate"}, 20.3: {"tick_rate", "state_rate"}, 40: {"tick_rate", "state_rate"},
		10: {"tick_rate", "state_rate", "arrival.p99"},
	} {
		verdict := reports.Fail
		if failed == nil {
			verdict = reports.Pass
		}
		r := trial{server: faultserver.Config{TickRate: rate}, scenario: bots(2, 30*time.Second)}.run(t).is(verdict, failed...)
		r.near("tick_rate", r.Rates["tick_rate"].Worst, rate, 0.04)
	}
}

func TestTargetIsTheUsersWhateverWelcomeClaims(t *testing.T) {
	trial{server: faultserver.Config{TickRate: 15, Claims: 15}}.run(t).is(reports.Fail, "tick_rate", "state_rate")
	trial{server: faultserver.Config{TickRate: 60, Claims: 20}, scenario: scenarios.Scenario{TickRate: 60}}.run(t).is(reports.Pass)
}

func TestOneFreezeInALongRun(t *testing.T) {
	r := trial{scenario: bots(1, 5*time.Minute), server: withFault(func(t *tick) {
		if t.Due == 200*time.Second {
			t.Late = 2 * time.Second
		}
	})}.run(t).is(reports.Fail, "tick_rate", "state_rate", "arrival.max", "input_ack.p99").says("2.05s", "the only bot, 3m20s into the run")
	r.near("arrival.p99", r.Metrics["arrival"].P99Ms, 50, 0.1)
	if len(r.Timeline) > 128 {
		t.Errorf("the timeline has %d steps", len(r.Timeline))
	}
}

func TestGapStillOpenAtTheEndKeepsItsTrueLength(t *testing.T) {
	r := trial{scenario: bots(1, 90*time.Second), server: withFault(func(t *tick) { t.Withhold = t.Due > 10*time.Second })}.run(t)
	r.is(reports.Fail, "tick_rate", "state_rate", "arrival.max", "input_ack.p99")
	r.near("arrival.max, past the histogram's minute", r.Metrics["arrival"].MaxMs, 80_000, 50)
}

func TestOneBadRoomDoesNotHideInTheCrowd(t *testing.T) {
	config := faultserver.Config{RoomSize: 1, Fault: func(t *tick) {
		if t.Room == 7 && t.Number%10 == 0 {
			t.Late = 40 * time.Millisecond
		}
	}}
	r := trial{server: config, scenario: bots(20, 10*time.Second)}.run(t).
		is(reports.Fail, "arrival.p99").says(`1 of 20 rooms ("room-7")`)
	if r.Metrics["arrival"].P99Ms > 75 || r.Rooms.Worst[0].Name != "room-7" || r.Rooms.Missed != 1 {
		t.Errorf("want a good p99 overall and room-7 first, got:\n%s", r)
	}
}

func TestSlowTicks(t *testing.T) {
	r := trial{server: withFault(func(t *tick) { t.Work = 30 * time.Millisecond })}.run(t).is(reports.Fail, "tick.p99")
	r.near("tick.p50", r.Metrics["tick"].P50Ms, 30, 0.05)
}

func TestSkippedStates(t *testing.T) {
	everyOther := withFault(func(t *tick) { t.Withhold = t.Number%2 == 0 })
	r := trial{server: everyOther}.run(t).is(reports.Fail, "state_rate", "arrival.p99")
	r.near("state_rate", r.Rates["state_rate"].Worst, 10, 0.1).near("tick_rate", r.Rates["tick_rate"].Worst, 20, 0.1)
	trial{server: everyOther, scenario: scenarios.Scenario{StateRate: 10}}.run(t).is(reports.Pass)
}

func TestNoStatesAtAll(t *testing.T) {
	none := withFault(func(t *tick) { t.Withhold = true })
	trial{server: none}.run(t).says("no state ever arrived").
		is(reports.Fail, "tick_rate", "state_rate", "arrival.p99", "arrival.max", "tick.p99", "input_ack.p99", "played")
}

func TestSlowPath(t *testing.T) {
	r := trial{server: withFault(func(t *tick) { t.Lag = 200 * time.Millisecond }), scenario: bots(4, time.Minute)}.run(t)
	r.is(reports.Fail, "arrival.max", "input_ack.p99").near("input_ack.p50", r.Metrics["input_ack"].P50Ms, 225, 25)
}

func TestOnlySomeBotsGetIn(t *testing.T) {
	r := trial{server: faultserver.Config{Seats: 15}, scenario: bots(20, time.Second)}.run(t)
	r.is(reports.Fail, "joined").says("15 of 20", "5 × Close(capacity)")
	trial{server: faultserver.Config{Seats: 15}, scenario: bots(20, time.Second, "joined >= 75%")}.run(t).is(reports.Pass)
}

func TestNoWelcome(t *testing.T) {
	r := trial{server: faultserver.Config{Mute: true}, scenario: bots(100, time.Hour)}.run(t).
		says("missed 1 check: joined.", "0 of 100", "100 × the join did not finish within 10 s")
	if r.Verdict != reports.Fail || r.took > 12*time.Second {
		t.Errorf("want a FAIL as soon as all bots are gone, got after %s:\n%s", r.took, r)
	}
}

func TestDrops(t *testing.T) {
	r := trial{server: withFault(func(t *tick) {
		t.Send = func(id uint16, state proto.State) []byte {
			switch {
			case t.Number == 40 && id == 1:
				return nil
			case t.Number == 60 && id == 2:
				return proto.Close{Reason: proto.ReasonSlow, Text: "\x1b[2Jgone\n"}.Append(nil)
			}
			return state.Append(nil)
		}
	})}.run(t).is(reports.Fail, "dropped").says("1 × the server closed the connection (first at 2.0s", `1 × Close(slow)`, `\x1b[2Jgone\n`)
	if r.Bots.Dropped != 2 || strings.Contains(r.String(), "\x1b") {
		t.Errorf("want 2 drops and no raw escape, got:\n%q", r)
	}
}

func TestViolations(t *testing.T) {
	edit := func(change func(*proto.State)) func(proto.State) []byte {
		return func(s proto.State) []byte {
			change(&s)
			return s.Append(nil)
		}
	}
	before := func(frame ...byte) func(proto.State) []byte {
		return func(s proto.State) []byte { return s.Append(frame[:len(frame):len(frame)]) }
	}
	for cause, send := range map[string]func(proto.State) []byte{
		"a tick that did not advance":            func(s proto.State) []byte { return s.Append(s.Append(nil)) },
		"a position out of bounds":               edit(func(s *proto.State) { s.Coins[0].Y = 1001 }),
		"a move faster than the rules allow":     edit(func(s *proto.State) { s.Players[1].X += 9; s.Players[1].Y += 9 }),
		"an ack of an input that was never sent": edit(func(s *proto.State) { s.Ack += 50 }),
		"an ack that went backward":              edit(func(s *proto.State) { s.Ack = 1 }),
		"a state without the bot's own player":   edit(func(s *proto.State) { s.Players = nil }),
		"a malformed frame":                      before(0, 2, byte(proto.TypePlayerLeft), 0),
		"a second Welcome":                       before(proto.Welcome{}.Append(nil)...),
		"":                                       before(0, 3, 0xfe, 1, 2), // an unknown type is skipped
	} {
		r := trial{scenario: bots(2, 3*time.Second), server: withFault(func(t *tick) {
			if t.Number == 20 {
				t.Send = func(_ uint16, state proto.State) []byte { return send(state) }
			}
		})}.run(t)
		if cause == "" {
			r.is(reports.Pass)
		} else {
			r.is(reports.Fail, "violations").says(cause + " (first at 1.0s")
		}
	}
}

func TestSpeedIsJudgedByTheRulesEvenIfWelcomeUnderstatesTheRate(t *testing.T) {
	swinging := func(claims uint8, step uint16) faultserver.Config {
		return faultserver.Config{Claims: claims, Fault: func(t *tick) {
			t.Send = func(_ uint16, state proto.State) []byte {
				state.Players[0].X += step * uint16(t.Number%2)
				if t.Number%3 == 0 { // the order of players is free
					state.Players[0], state.Players[len(state.Players)-1] = state.Players[len(state.Players)-1], state.Players[0]
				}
				return state.Append(nil)
			}
		}}
	}
	idle := scenarios.Scenario{Groups: []scenarios.Group{{Count: 4, Behavior: "idle"}}}
	trial{server: swinging(20, 11), scenario: idle}.run(t).is(reports.Pass)
	trial{server: swinging(20, 12), scenario: idle}.run(t).is(reports.Fail, "violations")
	trial{server: swinging(10, 20), scenario: idle}.run(t).is(reports.Fail, "violations")
}

func TestInputsThatAreNeverAcked(t *testing.T) {
	r := trial{server: withFault(func(t *tick) {
		t.Send = func(_ uint16, state proto.State) []byte {
			state.Ack = 0
			return state.Append(nil)
		}
	})}.run(t).is(reports.Fail, "input_ack.p99")
	r.near("input_ack.max", r.Metrics["input_ack"].MaxMs, 10_000, 60)
}

func TestUnreportedTickTimeIsNeverAPass(t *testing.T) {
	unmeasured := withFault(func(t *tick) { t.Work = 0 })
	trial{server: unmeasured}.run(t).is(reports.Pass).says("not reported")
	trial{server: unmeasured, scenario: bots(1, time.Second, "tick.p99<=10ms")}.run(t).is(reports.Fail, "tick.p99").says("no samples")
}

func TestRequirementsReplaceAndAdd(t *testing.T) {
	slow := withFault(func(t *tick) { t.Work = 30 * time.Millisecond })
	trial{server: slow, scenario: bots(1, 10*time.Second, "tick.p99<=31ms")}.run(t).is(reports.Pass)
	trial{server: slow, scenario: bots(1, 10*time.Second, "tick off")}.run(t).is(reports.Pass).says("not checked")
	trial{server: slow, scenario: bots(1, 10*time.Second, "tick.p50<=40ms")}.run(t).is(reports.Fail, "tick.p99")
	trial{scenario: bots(1, time.Second, "arrival.p90<50ms", "tick_rate>=21", "custom.login.p99<1s")}.run(t).
		is(reports.Fail, "arrival.p90", "tick_rate", "custom.login.p99")
}

func TestARateCeilingHoldsForTheFastestBotToo(t *testing.T) {
	config := faultserver.Config{RoomSize: 1, Fault: func(t *tick) { t.Withhold = t.Room == 1 && t.Number%2 == 0 }}
	trial{server: config, scenario: bots(2, 10*time.Second, "arrival off", "state_rate <= 11/s")}.run(t).
		is(reports.Fail, "state_rate").says("too fast for 1 of 2 bots: 20.00/s")
}

func TestAPercentileExactlyAtItsLimitHolds(t *testing.T) {
	config := withFault(func(t *tick) {
		if t.Work = 25 * time.Millisecond; t.Number == 100 {
			t.Work = 26 * time.Millisecond
		}
	})
	trial{server: config}.run(t).is(reports.Pass)
	trial{server: config, scenario: bots(1, 10*time.Second, "tick.p99 < 25ms", "tick.p50 > 25ms", "tick.p90 <= 24.97ms")}.run(t).
		is(reports.Fail, "tick.p99", "tick.p50", "tick.p90")
}

func TestABotThatNeverSeesAnAckCountsIfOthersDo(t *testing.T) {
	// As in many protocols, a state has an ack only once the server has taken an input.
	const source = `async function onStart(bot) { await bot.connect("tcp://" + bot.addr, {framing: "u16be"}); bot.send(new Uint8Array([1, 1, 1, 97, 0, 0])); bot.joined("r") }
		function onInput(bot, seq) { bot.data.seq = seq }
		function onMessage(bot, frame) { if (frame[0] == 0x82) bot.ticked({ack: bot.index ? bot.data.seq : undefined}) }`
	trial{scenario: scenarios.Scenario{Groups: []scenarios.Group{{Count: 4, Source: source}}}}.run(t).is(reports.Fail, "input_ack.p99")

	neverAcked := strings.Replace(source, "bot.data.seq : undefined", "undefined : undefined", 1)
	trial{scenario: scenarios.Scenario{Groups: []scenarios.Group{{Count: 2}, {Count: 2, Source: neverAcked}}}}.run(t).is(reports.Fail, "input_ack.p99")
	trial{scenario: scenarios.Scenario{Groups: []scenarios.Group{{Count: 2, Source: neverAcked}}}}.run(t).is(reports.Invalid, "input_ack.p99")

	withoutAcks := strings.Replace(source, "ack: bot.index ? bot.data.seq : undefined", "", 1)
	trial{scenario: scenarios.Scenario{Groups: []scenarios.Group{{Count: 2}, {Count: 2, Source: withoutAcks}}}}.run(t).is(reports.Pass)
}

func TestWhatABotRecordsAsItLeavesCountsInItsRoom(t *testing.T) {
	const source = `function onInput(bot) { bot.record("reply", 1) }
		function onStop(bot) { for (let i = 0; bot.index == 3 && i < 4; i++) bot.record("reply", 900) }`
	r := trial{server: faultserver.Config{RoomSize: 1}, scenario: scenarios.Scenario{
		Duration: 2 * time.Second, Groups: []scenarios.Group{{Count: 20, Source: source}}, Require: []string{"custom.reply.p99 <= 100ms"},
	}}.run(t).is(reports.Fail, "custom.reply.p99").says(`does not hold for room "room-`, "9.09%")
	if r.Rooms.Missed != 1 || r.Rooms.Count != 20 {
		t.Errorf("want 1 of 20 rooms to miss, got %+v", r.Rooms)
	}
}

func TestAnAckedKeyMustMoveTheBot(t *testing.T) {
	const cause = "an acked key that did not move the bot that way"
	trial{server: withFault(func(t *tick) { t.Still = t.Due > 5*time.Second })}.run(t).is(reports.Fail, "violations").says("4 × " + cause)
	mirrored := withFault(func(t *tick) {
		t.Send = func(_ uint16, state proto.State) []byte {
			for i := range state.Players {
				state.Players[i].X = 1000 - state.Players[i].X
			}
			return state.Append(nil)
		}
	})
	trial{server: mirrored}.run(t).is(reports.Fail, "violations").says(cause)
	// Here a step is shorter than the rounding, and the bots have time to reach the walls.
	fast := scenarios.Scenario{TickRate: 250, Groups: []scenarios.Group{{Count: 2, Behavior: "chaser"}, {Count: 2, InputRate: 1}}}
	trial{server: faultserver.Config{TickRate: 250, Claims: 250}, scenario: fast}.run(t).is(reports.Pass)
}

func TestArenasOwnTickWrapsOnlyAt32Bits(t *testing.T) {
	numbered := func(number func(uint32) uint32) faultserver.Config {
		return withFault(func(t *tick) {
			t.Send = func(_ uint16, state proto.State) []byte {
				state.Tick = number(state.Tick)
				return state.Append(nil)
			}
		})
	}
	trial{server: numbered(func(n uint32) uint32 { return n - 80 })}.run(t).is(reports.Pass).says("wraps at 32 bits")
	for _, number := range []func(uint32) uint32{
		func(n uint32) uint32 { return uint32(uint16(n - 80)) },
		func(n uint32) uint32 { return n % 120 },
	} {
		if r := (trial{server: numbered(number)}).run(t).says("a tick that did not advance"); r.Verdict != reports.Fail {
			t.Errorf("got:\n%s", r)
		}
	}
}

func TestALobbyThatNeverStartsIsNoPass(t *testing.T) {
	config := faultserver.Config{RoomSize: 2, Fault: func(t *tick) {
		if t.Room == 2 {
			t.Send = func(uint16, proto.State) []byte {
				return proto.Lobby{Settings: proto.Settings{Seconds: 60, Coins: 10}}.Append(nil)
			}
		}
	}}
	match := scenarios.Scenario{Groups: []scenarios.Group{{Count: 5, Room: "match/"}}}
	r := trial{server: config, scenario: match}.run(t).is(reports.Fail, "played").says("3 of 5", `in room "room-2"`)
	r.near("waits", float64(r.Metrics["wait"].Count), 2, 0).near("wait.max", r.Metrics["wait"].MaxMs, 10_000, 100)
}

func TestTheJoinTimeoutIsTheUsers(t *testing.T) {
	s := bots(1, time.Second)
	s.JoinTimeout = 2500 * time.Millisecond
	r := trial{server: faultserver.Config{Mute: true}, scenario: s}.run(t).says("the join did not finish within 2.5 s")
	r.near("seconds", r.took.Seconds(), 2.5, 0.1)
}
