package client

import "time"

// The limits that PROTOCOL.md sets on a client.
const (
	IdleLimit     = 10 * time.Second // between two frames
	FramesPerTick = 10               // on average
	FloodBurst    = 1000             // frames on top of that average
)
