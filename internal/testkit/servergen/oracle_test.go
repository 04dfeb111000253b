package servergen

import (
	"slices"
	"testing"
	"time"
)

const second = time.Second

// steady returns a play in which a state comes every period, and acks the input that came just before it.
func steady(round int, from, to, period time.Duration) *play {
	p := &play{round: round, from: from, gapFrom: from, to: to}
	for at := from + period; at <= to; at += period {
		p.inputs = append(p.inputs, input{seq: int64(at), at: at - ms})
		p.states = append(p.states, state{ack: int64(at), at: at})
	}
	return p
}

// without takes out the states of a spell, and the inputs that they ack.
func (p *play) without(from, to time.Duration) *play {
	p.states = slices.DeleteFunc(p.states, func(s state) bool { return from <= s.at && s.at < to })
	p.inputs = slices.DeleteFunc(p.inputs, func(in input) bool { return from <= in.at+ms && in.at+ms < to })
	return p
}

func (p *play) edited(edit func(*play)) *play {
	edit(p)
	return p
}

func TestTheOracleGradesByTheRules(t *testing.T) {
	whole := func() *play { return steady(1, 0, 10*second, 50*ms) }
	for name, c := range map[string]struct {
		rate  float64
		link  Link
		plays []*play
		want  Grade
	}{
		"a steady server":                 {plays: []*play{whole()}, want: Healthy},
		"one state missing":               {plays: []*play{whole().without(second, 1050*ms)}, want: Unclear},
		"a freeze":                        {plays: []*play{whole().without(second, 1300*ms)}, want: Bad},
		"a freeze at the start":           {plays: []*play{whole().without(0, 300*ms)}, want: Bad},
		"a freeze at the end":             {plays: []*play{whole().without(9700*ms, Forever)}, want: Bad},
		"the same, while still on a link": {plays: []*play{whole().without(9700*ms, Forever)}, link: presets[2], want: Unclear},
		"a freeze after the bot has left": {plays: []*play{steady(1, 0, 12*second, 50*ms).without(11*second, Forever)}, want: Healthy},
		"3% slow":                         {plays: []*play{steady(1, 0, 10*second, 51500*time.Microsecond)}, want: Bad},
		"33 ms for 30 Hz":                 {rate: 30, plays: []*play{steady(1, 0, 10*second, 33*ms)}, want: Healthy},
		"32 ms for 30 Hz":                 {rate: 30, plays: []*play{steady(1, 0, 10*second, 32*ms)}, want: Bad},
		"a second round at double speed":  {plays: []*play{steady(1, 0, 8*second, 50*ms), steady(2, 9*second, 10*second, 25*ms)}, want: Bad},

		"history": {want: Healthy, plays: []*play{whole().edited(func(p *play) {
			p.states = append(slices.Repeat(p.states[:1], 30), p.states...)
		})}},
		"a delay after the first state, and a burst that catches up": {want: Unclear, plays: []*play{whole().edited(func(p *play) {
			for i := 1; i < 5; i++ {
				p.states[i].at = p.states[5].at
			}
		})}},
		"no input acked": {want: Bad, plays: []*play{whole().edited(func(p *play) {
			for i := range p.states {
				p.states[i].ack = 0
			}
		})}},
		"a gap that runs on into the next room": {want: Bad, plays: []*play{
			steady(1, 0, 5*second, 50*ms).without(4850*ms, Forever),
			steady(2, 5*second, 10*second, 50*ms).without(0, 5150*ms).edited(func(p *play) { p.gapFrom = 4800 * ms }),
		}},
		"a slow round": {want: Bad, plays: []*play{steady(1, -30*second, 5*second, 50*ms), steady(2, 5*second, 10*second, 53*ms)}},
		"the same spell on one connection of a long round": {
			want: Unclear, plays: []*play{steady(1, -30*second, 5*second, 50*ms), steady(1, 5*second, 10*second, 53*ms)},
		},
	} {
		rate := max(c.rate, 20)
		game := Game{Duration: 10 * second, Bots: 1, RoomSize: 1, TickRate: rate, StateRate: rate, Link: c.link}
		if truth := consultOracle(game, []*session{{left: 10 * second, plays: c.plays}}); truth.Grade != c.want {
			t.Errorf("%s: got %s (%s), want %s", name, truth.Grade, truth.Why, c.want)
		}
	}
}

func TestTheOracleNoticesALostStartOrEndOfARound(t *testing.T) {
	game := Game{Bots: 1, RoomSize: 1, TickRate: 20, StateRate: 20, Link: presets[2]}
	// The last one is still on the link when the bot leaves.
	announced := []time.Duration{0, 5 * second, 9950 * ms}
	for heard, want := range []bool{true, true, false, false} {
		if got := consultOracle(game, []*session{{left: 10 * second, announced: announced, heard: heard}}).LostBoundary; got != want {
			t.Errorf("with %d of them heard: got %t", heard, got)
		}
	}
}

func TestEveryFaultIsDrawnOnEveryTransport(t *testing.T) {
	type kind struct {
		transport      Transport
		fault          Kind
		linked, oneBot bool
	}
	drawn := map[kind]bool{}
	for seed := range uint64(10000) {
		g := Generate(seed)
		drawn[kind{g.Transport, g.Fault.Kind, g.Link != Link{}, g.Fault.Bot != All}] = true
	}
	forOneBot := []Kind{Freeze, Stall, Repeat, Skipped, Bursts, LateAcks, Deaf, Kick}
	for _, transport := range []Transport{TCP, UDP, ENet, ReliableENet, KCP2K, ReliableKCP2K} {
		for _, fault := range append([]Kind{Blocked, Slow, Fast, LongTicks, NeverStart}, forOneBot...) {
			for _, linked := range []bool{false, true} {
				want := kind{transport, fault, linked, slices.Contains(forOneBot, fault)}
				if !drawn[want] && (transport != UDP || fault != Kick) {
					t.Errorf("10,000 seeds have no %+v", want)
				}
			}
		}
	}
}
