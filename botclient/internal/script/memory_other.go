//go:build !linux

package script

import "math"

func addressSpaceLeft() uint64 { return math.MaxUint64 }
