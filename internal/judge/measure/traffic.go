package measure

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
