package servergen

import (
	"fmt"
	"math/rand/v2"
)

// Mistake is a healthy game, and a test of it that is set up wrongly.
type Mistake struct {
	Game
	Kind MistakeKind
	// ExpectedTicks and ExpectedStates are the rates that the user gives. An ExpectedStates of 0 is left to its default.
	ExpectedTicks, ExpectedStates float64
	// Says is the part of the diagnosis that names the mistake or its remedy.
	Says string

	tick string // a JavaScript expression for what the script passes as the tick; empty for the real one
}

// MistakeKind is a kind of mistake.
type MistakeKind string

// The kinds of mistake.
const (
	WrongTickRate  MistakeKind = "the wrong tick rate"
	WrongStateRate MistakeKind = "the wrong state rate"
	ClockAsTick    MistakeKind = "a clock as the tick"
	ConstantAsTick MistakeKind = "a constant as the tick"
	SplitStates    MistakeKind = "states that are split, and have no tick"
)

// GenerateMistake draws a game without a fault, a link or a stall, and one mistake in its test.
func GenerateMistake(seed uint64) Mistake {
	d := dice{rand.New(rand.NewPCG(seed, 2))}
	g := Generate(seed)
	g.Fault, g.Link, g.PauseAt, g.Pause, g.Stay = Fault{}, Link{}, 0, 0, 0
	// A tick that wraps or restarts can only be followed at the right rate.
	g.TickBits, g.FirstTick, g.Ending, g.Round, g.Results = 0, 0, Endless, 0, 0
	g.StateRate = min(g.StateRate, g.TickRate)
	m := Mistake{Game: g, Kind: pick(d, WrongTickRate, WrongStateRate, ClockAsTick, ConstantAsTick, SplitStates)}
	m.ExpectedTicks, m.ExpectedStates = g.TickRate, g.StateRate
	switch m.Kind {
	case WrongTickRate:
		m.drawWrongTickRate(d)
	case WrongStateRate:
		m.TickRate, m.StateRate, m.WholeMs = 20, pick(d, 1.0, 2, 5, 10), false
		m.ExpectedTicks, m.ExpectedStates = m.TickRate, 0
		m.Says = fmt.Sprintf("If that is intended, add `--state-rate %v`.", m.StateRate)
	case ClockAsTick:
		m.drawClock(d)
	case ConstantAsTick:
		m.NoTicks, m.tick, m.Says = false, "7", "their tick never changes. Either the script passes the wrong field as tick"
	case SplitStates:
		m.NoTicks, m.Copies, m.Echo, m.Acks = true, 2+d.IntN(2), 0, AcksInStates
		m.Says = "seems to be split into several messages"
	}
	return m
}

func (m *Mistake) drawWrongTickRate(d dice) {
	m.TickRate, m.WholeMs, m.ExpectedStates = m.StateRate, false, 0
	for m.ExpectedTicks = m.TickRate; m.ExpectedTicks == m.TickRate; {
		m.ExpectedTicks = pick(d, 20.0, 20, 10, 30, 60)
	}
	m.Says = fmt.Sprintf("If that is intended, add `--tick-rate %v`.", m.TickRate)
	if m.NoTicks && m.ExpectedTicks < 5*m.TickRate { // the bots see only states, and the ticks are short enough for either rate
		m.Says = fmt.Sprintf("If that is intended, add `--state-rate %v`.", m.StateRate)
	}
}

func (m *Mistake) drawClock(d dice) {
	unit := pick(d, "seconds", "milliseconds", "milliseconds", "microseconds")
	perSecond := map[string]float64{"seconds": 1, "milliseconds": 1e3, "microseconds": 1e6}[unit]
	m.NoTicks, m.Says = false, "seems to pass a clock in "+unit+" as the tick"
	m.tick = fmt.Sprintf("Math.floor((1.8e9 + state.tick / %v) * %v)", m.TickRate, perSecond)
}

// Script returns the bots' script, with the mistake in it.
func (m Mistake) Script() string {
	if m.tick == "" {
		return m.Game.Script()
	}
	return m.Game.Script() + fmt.Sprintf(`
const readRightly = readState;
readState = (words) => {
  const state = readRightly(words);
  return { ...state, tick: %s };
};`, m.tick)
}

func (m Mistake) String() string {
	return fmt.Sprintf("%s, expecting %v ticks and %v states a second of: %v", m.Kind, m.ExpectedTicks, m.ExpectedStates, m.Game)
}
