package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/require"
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
}

func newQueue(all *measure.Summary, limits measure.Limits, target measure.Target, length time.Duration) queue {
	q := queue{roomSize: all.SmallestRoom()}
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
	q.waits = all.WithWaits(q.excuseLeftover(all, limits.Wait))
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
func (q *queue) excuseLeftover(all *measure.Summary, limit time.Duration) (counted []measure.LongWait) {
	neverPlayed, queued := map[int]bool{}, 0
	for _, bot := range q.unplayed {
		neverPlayed[bot.Bot] = true
		if bot.Queued {
			queued++
		}
	}
	var stuck []measure.LongWait
	var starts, ends []time.Duration
	for _, w := range all.LongWaits {
		if !neverPlayed[w.Bot] && (limit == 0 || w.To-w.From < limit) {
			counted = append(counted, w)
			continue
		}
		stuck, starts, ends = append(stuck, w), append(starts, w.From), append(ends, w.To)
	}
	slices.Sort(starts)
	slices.Sort(ends)
	for _, w := range stuck {
		middle := (w.From + w.To) / 2
		begun, _ := slices.BinarySearch(starts, middle+1)
		ended, _ := slices.BinarySearch(ends, middle)
		room := all.Rooms[w.Room]
		joinedRunningRoom := w.Played && room != nil && room.States.From < w.To-newRoomAge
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
	o.finding = fmt.Sprintf("%s bots that got in also got to play, where %s is required.", o.value, r.LimitText())
	if len(unplayed) > 0 {
		first := unplayed[0]
		o.finding += fmt.Sprintf(" No state came for %s in %s.", who(first.Bot, first.Room), display.Duration(first.TimeIn))
		o.certain = o.certain && e.stall.Value < first.TimeIn/2 && len(unplayed) > e.AllGroups().Stranded
	}
	return o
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
