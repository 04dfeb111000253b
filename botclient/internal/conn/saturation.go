package conn

import (
	"time"

	"github.com/arena/arena/internal/judge/track"
)

// The methods here handle a link that is too narrow for what the server sends.

// An ENet or KCP server can send only so much ahead of a reliable message that the bot has not acknowledged.
const (
	// longestResend is for how long the link may keep losing one such message before that counts as holding the server back.
	longestResend = 2 * time.Second
	// resendBackoff is for how long the server may still be held back after the link has cleared, since it waits longer before each resend.
	resendBackoff = 10 * time.Second
)

func (s *simulated) holdBack(now time.Duration) {
	s.heldBack = now
	s.setSaturated(true, now)
}

// setSaturated notes whether the link holds the server back. Nobody can then tell when the server would have sent.
func (s *simulated) setSaturated(saturated bool, now time.Duration) {
	n, until := s.network, now
	if s.saturated = saturated; saturated {
		until = track.Forever
	}
	if !s.isHTTP {
		n.saturatedAt = max(1, now)
		n.session.Meter.Hide(now, until, n.tooNarrow)
	}
}

// easeOff reads on once there is room, and ends the saturation once all that piled up has been delivered.
func (s *simulated) easeOff(now time.Duration) {
	next, waiting := s.down.first()
	backlog := s.network.down.backlog(now)
	switch {
	case s.paused && (!waiting || backlog < streamQueue/2 && s.down.size() < maxInFlight/2):
		s.setPaused(false)
		s.heldBack = now
	case s.paused || backlog > catchUp || now < s.heldBack+catchUp || waiting && next.entered < s.heldBack+catchUp:
	case s.carrier == reliableDatagrams && now < s.heldBack+resendBackoff:
	default:
		s.setSaturated(false, now)
	}
}

func (s *simulated) setPaused(paused bool) {
	s.paused = paused
	s.conn.socket.polled.SetPaused(paused)
}
