package diagnose

import (
	"fmt"
	"slices"
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/tally"
	"github.com/arena/arena/internal/text/display"
)

// finding returns the worst that any bot or room did against a rule, if that was a certain miss.
// It prefers the worst 5 s where they stand out, as they say when it happened.
func (e evidence) finding(rule int) cell.Finding {
	whole, window := e.Whole[rule], e.Windows[rule]
	found := whole
	isRate, isSlow := rule < cell.TooLate(0), rule == cell.Slow(cell.Ticks) || rule == cell.Slow(cell.States)
	standsOut := isRate && !isNear(window.Figure, whole.Figure, 0.05) && window.Figure < whole.Figure == isSlow
	if window.Grade == cell.Missed && (whole.Grade != cell.Missed || standsOut) {
		found = window
	}
	if found.Grade != cell.Missed {
		return cell.Finding{}
	}
	found.Bots, found.Rooms = max(whole.Bots, window.Bots), max(whole.Rooms, window.Rooms)
	return found
}

// reach is who a fault hit.
type reach struct {
	who       string
	isPlayers bool // others in the same room did well
}

// advise returns the usual advice, unless the fault is that of single players.
func (r reach) advise(usual string) string {
	if r.isPlayers {
		return "The other bots in that room passed, so look first at what the server keeps for each connection, and at that connection's network."
	}
	return usual
}

// scope is the smallest part of a game that a kind of fault can hit.
type scope bool

const (
	canBePlayers scope = true
	wholeRooms   scope = false // as with ticks, which all in a room share
)

func (e evidence) reachOf(f cell.Finding, smallest scope) reach {
	bots := max(e.Played+len(e.Unplayed), f.Bots)
	open, bad := e.roomsAt((f.From + f.To) / 2)
	size := 0
	if i := slices.IndexFunc(open, func(room *tally.Room) bool { return room.Name == f.Room }); i >= 0 {
		size = open[i].Size
	}
	switch {
	case f.Bots == bots && bots == 1:
		return reach{who: "the only bot"}
	case !e.sawEveryBot() && f.Bot == cell.WholeRoom:
		return reach{who: "the players" + inRoom(f.Room) + ", and perhaps others"}
	case !e.sawEveryBot() && e.Cadence.Silenced < bots:
		return reach{who: botName(f.Bot) + inRoom(f.Room) + ", and perhaps others"}
	case f.Bots == bots && bots == 2:
		return reach{who: "both bots"}
	case f.Bots == bots:
		return reach{who: fmt.Sprintf("all %d bots", bots)}
	case smallest == canBePlayers && f.Bot != cell.WholeRoom && f.Bots < min(size, e.botsAt((f.From+f.To)/2)) && len(bad) <= 1:
		who := fmt.Sprintf("%d of %d bots (%s)", f.Bots, bots, worstOf(f.Bots, botName(f.Bot)+inRoom(f.Room)))
		return reach{who: who, isPlayers: e.Joins <= int64(e.Played)} // if bots come and go, the others may have been away
	case len(bad) > 0 && len(bad) < len(open) && bad[0].Name != "":
		return reach{who: fmt.Sprintf("%d of %d rooms (%s)", len(bad), len(open), worstOf(len(bad), display.Name(bad[0].Name)))}
	case f.Bots > 0 && len(bad) == 1 && bad[0].Name != "" && e.run.Summary.Rooms.Count > 1: // the other bots were between rounds
		return reach{who: fmt.Sprintf("%d of %d bots (in room %s)", f.Bots, bots, display.Name(bad[0].Name))}
	case f.Bots > 0 && f.Bot != cell.WholeRoom:
		return reach{who: fmt.Sprintf("%d of %d bots (%s)", f.Bots, bots, worstOf(f.Bots, botName(f.Bot)))}
	case f.Bots > 0:
		return reach{who: fmt.Sprintf("%d of %d bots", f.Bots, bots)}
	case len(open) > 1:
		return reach{who: fmt.Sprintf("%d of %d rooms", max(1, len(bad)), len(open))}
	default:
		return reach{who: "the room"}
	}
}

// sawEveryBot reports whether the counts of bots and rooms can be trusted. They take in misses that are in doubt,
// and leave out what a bot that failed would have seen.
func (e evidence) sawEveryBot() bool {
	for _, unknown := range e.Unknown {
		if unknown.Longest.Value > measure.LongestGapPeriods*e.period {
			return false
		}
	}
	return len(e.run.Faults) == 0
}

// roomsAt returns the rooms that had players at a moment, and those of them that missed a check. The worst is first.
func (e evidence) roomsAt(at time.Duration) (open, bad []*tally.Room) {
	for _, room := range e.run.Summary.Rooms.Ranked {
		if room.Whole.From <= at && at <= room.Whole.To {
			open = append(open, room)
			if room.Badness > 1 {
				bad = append(bad, room)
			}
		}
	}
	return open, bad
}

// botsAt returns how many bots were in play around a moment.
func (e evidence) botsAt(at time.Duration) int {
	run := e.run.Summary
	if len(run.Timeline) == 0 {
		return 0
	}
	return int(run.Timeline[min(int(at/run.Step), len(run.Timeline)-1)].Playing/run.Step.Seconds() + 0.5)
}

// hit says who a finding is about, and when.
func (e evidence) hit(f cell.Finding, smallest scope) (sentence string, r reach) {
	r = e.reachOf(f, smallest)
	when := fmt.Sprintf("from %s to %s", display.Moment(f.From), display.Moment(f.To))
	if length := f.To - f.From; length > e.run.Summary.Length*8/10 {
		return fmt.Sprintf("It hit %s.", r.who), r // a figure over the whole run does not say when
	} else if length < cell.WindowLength+time.Second {
		when = "worst " + when
	}
	return fmt.Sprintf("It hit %s, %s.", r.who, when), r
}

func worstOf(n int, name string) string {
	if n > 1 {
		return "the worst is " + name
	}
	return name
}

func botName(bot int) string {
	if bot == cell.WholeRoom {
		return ""
	}
	return fmt.Sprint("bot ", bot)
}

func inRoom(room string) string {
	if room == "" {
		return ""
	}
	return " in room " + display.Name(room)
}
