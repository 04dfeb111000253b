package dial

import (
	"time"

	"github.com/nats-io/nats.go"
)

// NATSOptions make a connection notice an outage before a natsline would blame
// its peer, and come back soon after it, together with the others.
func NATSOptions(o *nats.Options) error {
	o.PingInterval, o.MaxPingsOut = time.Second, 2
	o.MaxReconnect, o.IgnoreAuthErrorAbort = -1, true
	o.ReconnectWait, o.ReconnectJitter, o.ReconnectJitterTLS = 250*time.Millisecond, 100*time.Millisecond, 100*time.Millisecond
	o.ReconnectBufSize = -1 // what could not be sent in an outage is repeated, or is stale
	return nil
}
