package diagnose

import (
	"fmt"
	"math"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
)

// leastLoss is the share of lost states below which loss cannot be why a check failed.
const leastLoss = 0.005

// loss explains states that went missing over UDP while the server kept its tick rate.
func (e evidence) loss() string {
	if e.LostShare < leastLoss || e.failed("tick_rate", "tick.") || !e.failed("state_rate", "arrival.") {
		return ""
	}
	return fmt.Sprintf("Packet loss: %s%% of the states never arrived, while the server ticked at %s%s. "+
		"Look at the path and at the server's send buffer. If it leaves those states out by design, say so with --state-rate.",
		display.Number(100*e.LostShare), perSecond(e.Rates[measure.TickRate].Mean), e.shortTicks())
}

// lossExplainsLongestGap reports whether so many states in a row could well have been lost by chance.
func (e evidence) lossExplainsLongestGap() bool {
	inARow := math.Round(e.arrival.MaxMs/e.gapMs) - 1
	return float64(e.arrival.Count)*math.Pow(e.LostShare, inARow) > 0.001
}
