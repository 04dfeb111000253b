// Package fdlimit fits bounds on connections to the number of files that the process may open.
package fdlimit

// Share returns most, or the limit on open files over divisor if that is less. It is at least 1.
func Share(most, divisor int) int {
	return int(max(1, min(uint64(most), OpenFiles()/uint64(divisor))))
}
