package room

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/internal/record"
)

// At the pace of arrivals alone, this hour would take about 50 MB.
func TestAnHourOfJoiningAndLeavingFitsTheLog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const tickRate, id = 20, 60_000
		name := strings.Repeat("🦊", 32)
		visit := []game.Event{{Kind: game.Joined, Player: id, Name: name}, {Kind: game.Unattended, Player: id}, {Kind: game.Left, Player: id}}
		r := Room{pacer: newPacer(&game.Definition{TickRate: tickRate}), match: &match{lastTick: 3600 * tickRate}}
		var log record.Match
		var lastArrival, longestWait uint32
		for ; r.tick < r.match.lastTick; r.tick++ {
			var events []game.Event
			for r.pacer.allowArrival(name) {
				events, lastArrival = append(events, visit...), r.tick
			}
			longestWait = max(longestWait, r.tick-lastArrival)
			log.AddStep(events)
			r.rationLog(len(log.Events))
			time.Sleep(time.Second / tickRate)
		}
		if size := len(log.Events); size <= rationFrom || size > record.MaxEventBytes || longestWait > tickRate/4 {
			t.Errorf("the log has %d bytes, and an arrival waited for %d ticks", size, longestWait)
		}
	})
}
