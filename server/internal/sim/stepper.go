package sim

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/internal/backend"
)

// Stepper turns one room's batches into results, on the caller's goroutine.
type Stepper struct {
	New func(game.Setup) game.Game

	game   game.Game
	result backend.Result
}

// Step runs one batch. A game that panics gives a failed result. The result is valid until the next Step.
func (s *Stepper) Step(batch *backend.Batch) (result *backend.Result) {
	result, out := &s.result, &s.result.Output
	*out = game.Output{Players: out.Players[:0], Coins: out.Coins[:0], Messages: out.Messages[:0]}
	defer func() {
		if cause := recover(); cause != nil {
			*result = backend.Result{Err: fmt.Errorf("the game panicked: %v\n%s", cause, debug.Stack())}
		}
	}()
	start := time.Now()
	if batch.Begin != nil {
		s.game = s.New(*batch.Begin)
	}
	s.game.Step(batch.Events, out)
	slices.SortFunc(out.Players, func(a, b proto.Player) int { return cmp.Compare(a.ID, b.ID) })
	result.Step, result.Err = time.Since(start), backend.CheckOutput(out)
	return result
}
