// Package lossy is one direction of a bad path for datagrams, on its caller's clock.
package lossy

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

// Path loses, duplicates, delays and, with jitter, reorders datagrams.
type Path struct {
	Loss, Duplication float64
	Delay, Jitter     time.Duration
	Random            *rand.Rand

	travelling []datagram // in order of arrival
}

type datagram struct {
	arrival time.Duration
	data    []byte
}

// Send puts a copy of data on the path.
func (p *Path) Send(data []byte, now time.Duration) {
	copies := 1
	if p.Random.Float64() < p.Duplication {
		copies = 2
	}
	for range copies {
		if p.Random.Float64() < p.Loss {
			continue
		}
		arrival := now + p.Delay + time.Duration(p.Random.Float64()*float64(p.Jitter))
		i := len(p.travelling)
		for i > 0 && p.travelling[i-1].arrival > arrival {
			i--
		}
		p.travelling = slices.Insert(p.travelling, i, datagram{arrival, bytes.Clone(data)})
	}
}

// Next returns when the next datagram arrives, or the largest duration if the path is empty.
func (p *Path) Next() time.Duration {
	if len(p.travelling) == 0 {
		return math.MaxInt64
	}
	return p.travelling[0].arrival
}

// Receive takes the next datagram off the path.
func (p *Path) Receive() []byte {
	data := p.travelling[0].data
	p.travelling = p.travelling[1:]
	return data
}
