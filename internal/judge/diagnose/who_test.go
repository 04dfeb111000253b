package diagnose

import (
	"testing"
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/tally"
)

func TestASlowRoomIsNamedWhileTheOtherBotsAreBetweenRounds(t *testing.T) {
	room := func(name string, from, to time.Duration, badness float64) *tally.Room {
		return &tally.Room{Name: name, Size: 2, Badness: badness, Whole: cell.Cell{Span: cell.Span{From: from, To: to}}}
	}
	slow := room("3", 2*time.Second, 6*time.Second, 5)
	rooms := []*tally.Room{slow, room("4", 2*time.Second, 3900*time.Millisecond, 0), room("5", 4100*time.Millisecond, 6*time.Second, 0)}
	e := evidence{Stats: &measure.Stats{Played: 4}}
	e.run = Run{Summary: &tally.Summary{Rooms: tally.Rooms{Count: len(rooms), Ranked: rooms}}}
	got := e.reachOf(cell.Finding{Bot: cell.WholeRoom, Room: "3", Bots: 2, Span: slow.Whole.Span}, wholeRooms).who
	if got != `2 of 4 bots (in room "3")` {
		t.Error(got)
	}
}
