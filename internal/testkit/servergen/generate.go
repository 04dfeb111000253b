package servergen

import (
	"math/rand/v2"
	"time"
)

const ms = time.Millisecond

var presets = []Link{
	{Preset: "wifi", Delay: 10 * ms, Jitter: 5 * ms, Loss: 2, Kbit: 30000},
	{Preset: "4g", Delay: 35 * ms, Jitter: 10 * ms, Loss: 5, Kbit: 10000},
	{Preset: "3g", Delay: 100 * ms, Jitter: 30 * ms, Loss: 20, Kbit: 1000},
}

// narrow is a link's rate, in kbit, that the busier games overfill.
const narrow = 16

type dice struct{ *rand.Rand }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }
func (d dice) oneIn(n int) bool          { return d.IntN(n) == 0 }

func (d dice) seconds(least, most float64) time.Duration {
	return time.Duration((least + d.Float64()*(most-least)) * float64(time.Second)).Round(ms)
}

// Generate draws a game. Three in five have a fault. Most are small and short, so that thousands can be played.
func Generate(seed uint64) Game {
	d := dice{rand.New(rand.NewPCG(seed, 0))}
	g := Game{Duration: d.seconds(6, 10), Bots: 1 + d.IntN(5), RoomSize: 1 + d.IntN(3)}
	rates := pick(d, [][2]float64{{20, 20}, {20, 20}, {20, 20}, {10, 10}, {10, 10}, {5, 5}, {30, 30}, {30, 30}, {60, 60},
		{60, 20}, {20, 10}, {128, 16}, {10, 20}}...)
	g.TickRate, g.StateRate = rates[0], rates[1]
	if g.StateRate > 30 {
		g.Bots = min(g.Bots, 2)
	}
	if d.oneIn(6) {
		g.Stay = d.seconds(1.5, 6)
	}
	g.drawNetwork(d)
	g.drawRounds(d)
	switch d.IntN(50) {
	case 0: // long enough to hide a few seconds
		g.Duration, g.Bots = d.seconds(50, 100), 1
	case 1: // large enough to hide a player. Each has one session, as scripts may log only 100 lines at once.
		g.Duration, g.Bots, g.RoomSize, g.Stay, g.TickRate, g.StateRate = d.seconds(6, 7), 30+d.IntN(30), 15, 0, 10, 10
		if g.Ending == ToFinish {
			g.Ending = ToResults
		}
	}
	g.drawStates(d)
	switch d.IntN(14) {
	case 0:
		g.Workers = 2 + d.IntN(2)
	case 1, 2:
		g.PauseAt, g.Pause = g.Queue+d.seconds(0.5, 5), pick(d, d.seconds(0.005, 0.05), d.seconds(0.05, 0.3), d.seconds(0.3, 2))
	}
	if d.IntN(5) < 3 {
		g.drawFault(d)
	}
	return g
}

func (g *Game) drawNetwork(d dice) {
	g.Transport = pick(d, TCP, TCP, UDP, ENet, ReliableENet, KCP2K, ReliableKCP2K)
	g.Side = pick(d, "", "", "", "", "", Voice, Chat, Lobby)
	switch d.IntN(10) {
	case 0, 1, 2, 3:
		g.Link = pick(d, presets...)
	case 4, 5:
		g.Link = Link{
			Delay: pick(d, 0, 20*ms, 75*ms, 150*ms), Jitter: pick(d, 0, 10*ms, 60*ms),
			Loss: pick(d, 0, 10, 20, 40, 100), Kbit: pick(d, narrow, 128, 128, 1000, 1000, 1000),
		}
	}
}

func (g *Game) drawRounds(d dice) {
	g.Names = pick(d, FreshNames, FreshNames, FixedNames, FixedNames, OneName, NoNames)
	g.Ending = pick(d, Endless, Endless, Endless, ToResults, ToResults, ToFinish, ToNextRoom, ToNextMap, ToRedial, ToNextZone)
	if g.Ending == ToRedial && g.Transport == UDP { // which has no connection to close
		g.Ending = ToResults
	}
	switch d.IntN(12) {
	case 0, 1, 2:
		g.Queue = d.seconds(0.1, 2)
	case 3: // a slow matchmaker
		g.Queue = d.seconds(4, 16)
	}
	switch g.Ending {
	case Endless:
	case ToResults, ToFinish:
		g.Round, g.Results = d.seconds(1.5, 7), d.seconds(0.3, 2)
	case ToNextRoom:
		g.Round, g.Names = d.seconds(1.5, 7), FreshNames
	case ToNextMap:
		g.Round = d.seconds(5.5, 8)
	case ToRedial, ToNextZone:
		g.Round = d.seconds(2.5, 7)
	}
}

func (g *Game) drawStates(d dice) {
	g.WholeMs = g.period()%ms != 0 && d.oneIn(2)
	g.Jitter, g.VariedTicks = pick(d, 0, 0.05, 0.25), d.oneIn(2)
	if g.Transport.Scheme == "kcp2k" { // its frames of 10 ms add their own
		g.Jitter = min(g.Jitter, 0.05)
	}
	g.Acks, g.AckBits, g.Signed = pick(d, AcksInStates, AcksInStates, AcksInStates, AcksInStates, NoAcks), pick(d, 0, 0, 8), d.oneIn(4)
	g.Chatter = pick(d, 0, 0, 0, 0, 0, 2)
	if d.oneIn(6) {
		g.History = 3 + d.IntN(30)
	}
	if g.NoTicks = d.oneIn(5); g.NoTicks {
		return // copies and lone acks would count as states
	}
	if d.oneIn(6) {
		g.Acks = AcksAlone
	}
	g.Copies, g.Echo = pick(d, 0, 0, 0, 0, 2, 3), pick(d, 0, 0, 0, 0, 1, 3)
	g.TickBits, g.FirstTick = pick(d, 0, 0, 8, 16, 32), pick(d, 0, 1, d.Int64N(1e6))
	if g.TickBits > 0 && g.Ending != ToNextMap {
		g.FirstTick = 1<<g.TickBits - d.Int64N(int64(g.TickRate*5))
		if g.Signed {
			g.FirstTick -= 1 << (g.TickBits - 1)
		}
	}
	if g.TickBits == 8 { // all of it must fit in half the tick's range
		g.History = min(g.History, 10)
	}
}

func (g *Game) drawFault(d dice) {
	f := Fault{Room: All, Bot: All, Size: d.Float64()}
	for f.Kind == None || !g.canShow(f.Kind) {
		f.Kind = pick(d, Freeze, Freeze, Freeze, Stall, Blocked, Repeat, Slow, Slow, Fast, Fast, LongTicks, Skipped, Skipped, Bursts,
			LateAcks, Deaf, NeverStart, Kick, ChatClosed, ChatClosed)
	}
	when := g.drawSpell(d, f.Kind)
	f.From, f.To = when.from, when.to
	bot := d.IntN(g.Bots)
	switch f.Kind {
	case Blocked:
	case NeverStart:
		f.Room = bot / g.RoomSize
	case Slow, Fast, LongTicks:
		f.Room = pick(d, All, bot/g.RoomSize)
	default:
		f.Room = pick(d, All, bot/g.RoomSize, bot/g.RoomSize)
		if f.Room != All && !d.oneIn(3) {
			f.Bot = bot
		}
	}
	g.Fault = f
}

// canShow reports whether a bot of this game could tell that kind of fault from healthy play.
func (g *Game) canShow(kind Kind) bool {
	switch kind {
	case Repeat:
		return !g.NoTicks
	case LateAcks, Deaf:
		return g.Acks != NoAcks
	case Kick:
		return g.Transport != UDP && g.Ending != ToRedial && g.Ending != ToNextZone
	case ChatClosed:
		return g.Side == Chat && g.Ending != ToFinish && g.Ending != ToNextZone
	default:
		return true
	}
}

type spell struct{ from, to time.Duration }

// drawSpell draws when a fault begins and ends: anywhere, at the start or the end of a round, or for all of one.
func (g *Game) drawSpell(d dice, kind Kind) spell {
	start, end := g.Queue, g.Queue+g.Duration // of one round
	if g.Ending != Endless {
		start += time.Duration(d.IntN(2)) * (g.Round + g.Results)
		end = min(end, start+g.Round)
	}
	length := pick(d, d.seconds(0.1, 1), d.seconds(1, 8))
	from := g.Queue + d.seconds(0, g.Duration.Seconds()-1)
	switch kind {
	case NeverStart, Deaf:
		return spell{0, Forever}
	case Kick, ChatClosed:
		return spell{from, Forever}
	case Blocked: // for less than the transports' timeouts
		return spell{from, from + min(length, 4*time.Second)}
	case Freeze, Repeat, Stall:
		return pick(d, spell{start, start + length}, spell{max(0, end-length), end + 100*ms}, spell{from, from + length}, spell{from, Forever})
	default:
		return pick(d, spell{0, Forever}, spell{start, max(start, end)}, spell{from, from + length}, spell{from, Forever})
	}
}
