package measure

import "time"

// The measures of traffic. Each is one playing bot's mean.
const (
	UpBytes      = "up_bytes_per_s"
	DownBytes    = "down_bytes_per_s"
	UpMessages   = "up_messages_per_s"
	DownMessages = "down_messages_per_s"
)

// TrafficNames lists the measures of traffic.
var TrafficNames = [...]string{UpBytes, DownBytes, UpMessages, DownMessages}

// Traffic is what bots sent and got while they played. Bytes are those that their sockets carried.
type Traffic struct {
	UpBytes, DownBytes       int64
	UpMessages, DownMessages int64
	Seconds                  float64 // of play, summed over bots; a game that owes no states counts too
}

func (t *Traffic) merge(other Traffic) {
	t.UpBytes += other.UpBytes
	t.DownBytes += other.DownBytes
	t.UpMessages += other.UpMessages
	t.DownMessages += other.DownMessages
	t.Seconds += other.Seconds
}

// PerSecond returns one of TrafficNames. Seconds must not be 0.
func (t Traffic) PerSecond(name string) float64 {
	sums := map[string]int64{UpBytes: t.UpBytes, DownBytes: t.DownBytes, UpMessages: t.UpMessages, DownMessages: t.DownMessages}
	return float64(sums[name]) / t.Seconds
}

// Sent counts what the bot sends.
func (m *Meter) Sent(bytes, messages int) {
	if m.countsTraffic {
		m.recorder.stats.Traffic.UpBytes += int64(bytes)
		m.recorder.stats.Traffic.UpMessages += int64(messages)
	}
}

// Received counts what the bot gets.
func (m *Meter) Received(bytes, messages int) {
	if m.countsTraffic {
		m.recorder.stats.Traffic.DownBytes += int64(bytes)
		m.recorder.stats.Traffic.DownMessages += int64(messages)
	}
}

// countTraffic turns the counting on or off, so that logins and queues stay out of the mean.
func (m *Meter) countTraffic(on bool, at time.Duration) {
	switch {
	case on && !m.countsTraffic:
		m.recorder.counted.change(+1, at)
	case !on && m.countsTraffic:
		m.recorder.counted.change(-1, at)
	}
	m.countsTraffic = on
}
