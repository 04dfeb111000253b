//go:build !unix

package swarm

import "math"

func descriptorLimit() uint64 { return math.MaxUint64 }

// localPorts is the size of Windows's default range.
func localPorts() int { return 16384 }
