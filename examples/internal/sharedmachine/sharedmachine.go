// Package sharedmachine has the limits under which the examples' tests expect a PASS.
package sharedmachine

import (
	"slices"

	"github.com/arena/arena/scenarios"
)

// limits allow for a server that waits a few hundred milliseconds for a core. One at half its 20 Hz, or frozen for a second, misses them.
var limits = []string{"tick_rate >= 15", "state_rate >= 15", "arrival.p99 <= 500ms", "arrival.max <= 1s"}

// Relax fits a scenario of one group to a machine with two cores, which the server, the bots and other tests share.
// With 4 inputs a second, an input is late only after 250 ms.
func Relax(s scenarios.Scenario, acks bool) scenarios.Scenario {
	s.Require = slices.Concat(limits, s.Require)
	if acks {
		s.Require = append(s.Require, "input_ack.p99 <= 1s")
	}
	s.Groups[0].InputRate = 4
	return s
}
