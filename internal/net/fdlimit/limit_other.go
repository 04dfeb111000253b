//go:build !unix

package fdlimit

import "math"

// OpenFiles returns the limit. Go has already raised the soft one to the hard one.
func OpenFiles() uint64 { return math.MaxUint64 }
