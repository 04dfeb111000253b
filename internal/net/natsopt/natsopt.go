// Package natsopt holds the options that all of arena's NATS connections share.
package natsopt

import (
	"time"

	"github.com/nats-io/nats.go"
)

// Reconnect makes a connection notice an outage before a stream over it would blame
// its peer, and come back soon after it, together with the others.
func Reconnect(o *nats.Options) error {
	o.PingInterval, o.MaxPingsOut = time.Second, 2
	o.MaxReconnect, o.IgnoreAuthErrorAbort = -1, true
	o.ReconnectWait, o.ReconnectJitter, o.ReconnectJitterTLS = 250*time.Millisecond, 100*time.Millisecond, 100*time.Millisecond
	o.ReconnectBufSize = -1 // what could not be sent in an outage is repeated, or is stale
	return nil
}
