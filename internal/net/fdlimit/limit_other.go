//go:build !unix

package fdlimit

import "math"

func openFiles() uint64 { return math.MaxUint64 }
