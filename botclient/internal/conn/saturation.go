package conn

import (
	"time"

	"github.com/arena/arena/internal/judge/track"
)

// The methods here handle a link that is too narrow for what the server sends.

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
	default:
		s.setSaturated(false, now)
	}
}

func (s *simulated) setPaused(paused bool) {
	s.paused = paused
	s.conn.socket.polled.SetPaused(paused)
}
