package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/require"
	"github.com/arena/arena/internal/judge/tally"
	"github.com/arena/arena/internal/text/display"
)

// newRoomAge is how soon after a room's start a bot must have joined it to be one of those who filled it.
const newRoomAge = 2 * time.Second

// queue sorts the bots that waited, or never played, into those that the server answers for and those that it does not.
type queue struct {
	waits    measure.Timed      // without those of the leftover bots
	unplayed []measure.Unplayed // without the late and the leftover bots, the longest in first
	late     []int              // bots that came too late to play
	leftover []int              // bots in no room that were too few to fill one
	roomSize int                // the smallest that played
	// unsure has the bots that would be leftover, but for a server that may simply be full. They count, though only in doubt.
	unsure     []int
	onlyUnsure bool // no other wait is past the limit
	bots       int  // that are in
}

func newQueue(run *tally.Summary, limits measure.Limits, target measure.Target) queue {
	// The time before any bot was in, as while clients start, is no part of the run that a bot could have missed.
	empty := slices.IndexFunc(run.Timeline, func(step measure.Stats) bool { return step.InRooms > 0 })
	all, length := &run.All, run.Length-time.Duration(max(0, empty))*run.Step
	q := queue{roomSize: run.Rooms.Smallest, bots: all.Joined}
	// A bot is late if it was in for less time than another needed, or only for a wait that is allowed, and a small part of the run.
	needed := all.LongestServedWait + measure.Periods(measure.LongestGapPeriods, target.StateRate)
	needed = max(needed, min(cmp.Or(limits.Wait, length), length/4))
	for _, bot := range all.Unplayed {
		if all.Played > 0 && bot.TimeIn <= needed {
			q.late = append(q.late, bot.Bot)
		} else {
			q.unplayed = append(q.unplayed, bot)
		}
	}
	q.waits = all.WithWaits(q.excuseLeftover(run, limits.Wait))
	// A matchmaker that waits for more players, and a server that is full, look the same beside a single room.
	if len(q.leftover) > 1 && (run.Rooms.Played < 2 || run.Rooms.Shared) {
		q.onlyUnsure = q.waits.Known.Max <= limits.Wait
		q.unsure, q.leftover, q.waits = q.leftover, nil, all.WithWaits(all.LongWaits)
	}
	q.unplayed = slices.DeleteFunc(q.unplayed, func(bot measure.Unplayed) bool {
		_, leftover := slices.BinarySearch(q.leftover, bot.Bot)
		return bot.Queued && leftover
	})
	slices.Sort(q.late)
	slices.SortFunc(q.unplayed, func(a, b measure.Unplayed) int {
		return cmp.Or(cmp.Compare(b.TimeIn, a.TimeIn), cmp.Compare(a.Bot, b.Bot))
	})
	return q
}

// excuseLeftover returns the waits that count. Of those that could fail a check, one
// is excused if it overlapped too few others to fill a room, and no running room took its bot.
func (q *queue) excuseLeftover(run *tally.Summary, limit time.Duration) (counted []measure.LongWait) {
	roomBegan := map[string]time.Duration{}
	for _, room := range run.Rooms.Ranked {
		roomBegan[room.Name] = room.Whole.From
	}
	neverPlayed, queued := map[int]bool{}, 0
	for _, bot := range q.unplayed {
		neverPlayed[bot.Bot] = true
		if bot.Queued {
			queued++
		}
	}
	var stuck []measure.LongWait
	var starts, ends []time.Duration
	for _, w := range run.All.LongWaits {
		if !neverPlayed[w.Bot] && (limit == 0 || w.Value < limit) {
			counted = append(counted, w)
			continue
		}
		stuck, starts, ends = append(stuck, w), append(starts, w.Began), append(ends, w.Began+w.Value)
	}
	slices.Sort(starts)
	slices.Sort(ends)
	for _, w := range stuck {
		middle := w.Began + w.Value/2
		begun, _ := slices.BinarySearch(starts, middle+1)
		ended, _ := slices.BinarySearch(ends, middle)
		began, known := roomBegan[w.Room]
		joinedRunningRoom := w.Played && known && began < w.Began+w.Value-newRoomAge
		together := begun - ended
		if neverPlayed[w.Bot] {
			together = max(together, queued) // with churn, their last waits need not overlap
		}
		if together < q.roomSize && !joinedRunningRoom {
			q.leftover = append(q.leftover, w.Bot)
		} else {
			counted = append(counted, w)
		}
	}
	slices.Sort(q.leftover)
	q.leftover = slices.Compact(q.leftover)
	return counted
}

// played checks that the bots that joined got to play.
func (e evidence) played(r require.Requirement) outcome {
	unplayed := e.queue.unplayed
	e.bots = e.Played + len(unplayed)
	if e.bots == 0 {
		return e.noSamples(r)
	}
	o := outcome{value: fmt.Sprintf("%d of %d", e.Played, e.bots), ok: e.holdsCount(r, int64(e.Played)), certain: !e.cutShort}
	o.finding = fmt.Sprintf("%s bots got to play, and that must be %s.", o.value, r.LimitText())
	if len(unplayed) > 0 {
		o.finding = fmt.Sprintf("%d of the %d bots that connected never received a game state, such as bot %d.",
			len(unplayed), e.bots, unplayed[0].Bot)
		if e.Played == 0 {
			o.finding = display.Plural(e.bots, "bot") + " connected, but no state ever arrived."
		}
		isUnsure := func(bot measure.Unplayed) bool { return bot.Queued && slices.Contains(e.queue.unsure, bot.Bot) }
		sure := slices.DeleteFunc(slices.Clone(unplayed), func(bot measure.Unplayed) bool {
			return bot.Doubtful || isUnsure(bot) || e.run.Stall.Value >= bot.TimeIn/2
		})
		o.certain = o.certain && !e.holdsCount(r, int64(e.bots-len(sure)))
		if !o.certain && slices.ContainsFunc(unplayed, isUnsure) {
			o.explainsItself, o.finding = true, e.queue.unsureFinding()
		}
	}
	return o
}

func (q queue) unsureFinding() string {
	size := max(1, q.roomSize)
	return fmt.Sprintf("%s got no room, while %d played in one. arena cannot tell a matchmaker that waits for more players "+
		"from a server that is full. Run again with %d bots, which would fill the rooms.",
		display.Plural(len(q.unsure), "bot"), size, (q.bots+size-1)/size*size)
}

// notes names the bots that were excused.
func (q queue) notes() (notes []string) {
	if len(q.late) > 0 {
		notes = append(notes, fmt.Sprintf("Excused from played, for coming too late to play: %s.", listBots(q.late)))
	}
	if len(q.leftover) > 0 {
		notes = append(notes, fmt.Sprintf("Excused from played and wait, as too few to fill a room of %d: %s.", q.roomSize, listBots(q.leftover)))
	}
	return notes
}

func listBots(bots []int) string {
	const most = 5
	var names []string
	for _, bot := range bots[:min(len(bots), most)] {
		names = append(names, fmt.Sprint("bot ", bot))
	}
	text := strings.Join(names, ", ")
	if len(bots) > most {
		text += fmt.Sprintf(" and %d more", len(bots)-most)
	}
	return text
}
