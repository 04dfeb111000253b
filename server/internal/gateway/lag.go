package gateway

import "github.com/arena/arena/proto"

// maxBehind is how many messages may queue for a client of an event-driven game.
const maxBehind = 64

// lag lets a client of an event-driven game fall behind at a bounded cost: it
// misses messages until its backlog is gone, and then starts from a snapshot.
type lag struct {
	queued, missed int
	snapshotPosted bool
}

// admit reports whether to send count more messages. If not, they are missed.
func (l *lag) admit(count, backlog int) bool {
	if backlog == 0 {
		l.queued = 0
	} else {
		l.queued += count
	}
	if l.missed > 0 || l.queued > maxBehind {
		l.missed += count
		return false
	}
	return true
}

// recovered reports whether the batch about to be posted must ask for a snapshot.
func (l *lag) recovered(backlog int) bool {
	l.snapshotPosted = l.missed > 0 && backlog == 0
	return l.snapshotPosted
}

// appendMissed adds Missed before the result that holds the snapshot, and lets messages flow again.
func (l *lag) appendMissed(dst []byte) []byte {
	if l.snapshotPosted {
		dst = proto.Missed{Count: uint32(l.missed)}.Append(dst)
		*l = lag{}
	}
	return dst
}
