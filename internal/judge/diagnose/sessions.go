package diagnose

// This file explains bots that did not get in, lost their connections or never got to play.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
)

const watchAdvice = "Read the end of its log, and see whether it still runs. To have arena notice an exit, run again with --watch PID."

// wentAway speaks if the server could not be reached, or all bots lost it.
func (e evidence) wentAway() string {
	all := &e.run.Summary.All
	failures := all.CausesOf(measure.JoinFailure)
	cannotConnect := func(c measure.Cause) bool { return strings.HasPrefix(c.Name, measure.CannotConnect) }
	unreachable := slices.IndexFunc(failures, cannotConnect)
	if all.Joins == 0 && unreachable >= 0 && e.failed(measure.Joined) && len(e.run.Hints) == 0 {
		host, _, _ := strings.Cut(strings.TrimPrefix(failures[unreachable].Name, measure.CannotConnect), ": ")
		return fmt.Sprintf("No bot could connect to %s, so nothing was measured. "+
			"Check that the server is running, and that this is its host and port.", host)
	}
	if !e.failed(measure.Dropped) || all.Count(measure.Drop) < int64(max(2, e.run.Summary.MostPlayers)) {
		return ""
	}
	at := e.firstDrop()
	switch {
	case e.statesCameAfter(at + 2*e.run.Summary.Step):
		return ""
	case unreachable >= 0 && failures[unreachable].At >= at:
		return fmt.Sprintf("The server went away at %s: all bots lost their connections, and could not connect again. %s",
			display.Moment(at), watchAdvice)
	default:
		return fmt.Sprintf("All bots lost their connections at %s: either the server went away, or it closed them. %s",
			display.Moment(at), watchAdvice)
	}
}

func (e evidence) firstDrop() time.Duration { return e.run.Summary.All.CausesOf(measure.Drop)[0].At }

// droppedInSilence reports whether the longest gap is that of a bot that had lost its connection, and never got it back.
func (e evidence) droppedInSilence() bool {
	s := e.Cadence.Silence
	return e.Count(measure.Drop) > 0 && !s.Ended && s.Offline > s.Value/2
}

func (e evidence) statesCameAfter(at time.Duration) bool {
	steps := e.run.Summary.Timeline
	later := steps[min(len(steps), int(at/e.run.Summary.Step)):]
	return slices.ContainsFunc(later, func(step measure.Stats) bool { return step.States > 0 })
}

// errors explains drops, failed joins and bots that did not play. The lines of those checks give the server's own words.
func (e evidence) errors() []string { return []string{e.drops(), e.refusals(), e.queue()} }

func (e evidence) drops() string {
	if !e.failed(measure.Dropped) || e.run.Summary.All.Count(measure.Drop) == 0 {
		return ""
	}
	at := display.Moment(e.firstDrop())
	s, drops := e.Cadence.Silence, e.run.Summary.All.Count(measure.Drop)
	what := fmt.Sprintf("A bot was disconnected at %s.", at)
	switch explainsGap := e.droppedInSilence() && e.failed(gapChecks); {
	case drops == 1 && explainsGap:
		what = fmt.Sprintf("A bot was disconnected at %s: %s%s. It got no states while arena waited %s for it to connect again, "+
			"which explains its rates, gap and acks below.", at, botName(s.Bot), inRoom(s.Room), display.Duration(s.Offline))
	case explainsGap:
		what = fmt.Sprintf("Bots were disconnected %d times, starting at %s. That also explains the longest gap between states.", drops, at)
	case drops > 1:
		what = fmt.Sprintf("Bots were disconnected %d times, starting at %s.", drops, at)
	}
	return what + " Look in the server's log at that time for a kick, a timeout or an error. " +
		"If the server closes connections by design, have the script's onClose connect again, or call bot.finished to end the session."
}

func (e evidence) refusals() string {
	all := &e.run.Summary.All
	failures := all.CausesOf(measure.JoinFailure)
	if !e.failed(measure.Joined) || len(failures) == 0 {
		return ""
	}
	if all.Joins == 0 {
		return "The server let no bot in, so nothing was measured. The reason is below. " +
			`To see what one bot sends and gets, run "arena client" with the same address and script.`
	}
	return fmt.Sprintf("The server let some bots in and not others, starting at %s. The reason is below. "+
		"Look for a limit on players, connections or logins, or for a pause of the server while they tried.", display.Moment(failures[0].At))
}

// queue explains bots that got in and did not get to play, or not soon enough.
func (e evidence) queue() string {
	all := &e.run.Summary.All
	wait := all.WithWaits(all.LongWaits).Longest
	if !e.failed(measure.Played, waitChecks) || e.frozen() {
		return ""
	}
	if wait.Value == 0 || all.States == 0 && all.Playing > all.InRooms/2 {
		return "Bots joined a room, but got no game state. Either the server is stuck or sends none, or the script does not recognise them. " +
			`"arena client" with the same address and script shows each message.`
	}
	advice := "Check what starts a match: enough players, a ready message, a free room."
	if all.Played == 0 {
		advice = "No bot ever played, so either no match started while the bots were there, or the server is stuck. " + advice
	}
	if !e.failed(waitChecks) && all.Played > 0 {
		return fmt.Sprintf("Players are kept waiting in a queue or a lobby: while others played, %s%s still had no match after %s, "+
			"when it left. %s If so long a wait is normal, run for longer.",
			cmp.Or(botName(wait.Bot), "a bot"), inRoom(wait.Room), display.Duration(wait.Value), advice)
	}
	return fmt.Sprintf("Players are kept waiting in a queue or a lobby: %s waited %s%s, from %s. %s",
		cmp.Or(botName(wait.Bot), "a bot"), display.Duration(wait.Value), inRoom(wait.Room), display.Moment(wait.At), advice)
}
