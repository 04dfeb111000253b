package measure

import (
	"math/bits"
	"time"
)

// Every histogram has HdrHistogram's layout for this range and precision, so a bucket's index means the same everywhere.
const (
	Finest   = time.Microsecond
	Longest  = time.Minute // a longer sample goes in this bucket; Distribution.Max stays exact
	Decimals = 3

	unitBits      = 9  // the widest power of two within Finest
	precisionBits = 10 // each doubling of the value has 1<<precisionBits buckets
	// BucketCount covers the doublings up to Longest.
	BucketCount = 18 << precisionBits
)

func bucketOf(value time.Duration) int {
	units := uint64(min(value, Longest)) >> unitBits
	doublings := max(0, bits.Len64(units)-precisionBits-1)
	return doublings<<precisionBits + int(units>>doublings)
}

// highestIn returns the greatest value that falls in a bucket.
func highestIn(bucket int) time.Duration {
	doublings := max(0, bucket>>precisionBits-1)
	return time.Duration(bucket-doublings<<precisionBits+1)<<(doublings+unitBits) - 1
}

// Indistinct reports whether two values share a bucket, so that no percentile tells them apart.
func Indistinct(a, b time.Duration) bool { return max(a, b) < Longest && bucketOf(a) == bucketOf(b) }

// histogram records samples on the hot path. It only appends each sample's bucket to a list, and counts the list later. A full
// array of counters would take over 100 KB, and a run may have thousands of histograms.
type histogram struct {
	listed  []uint16
	counted Distribution // samples that have left the list; its Max also covers those still listed
}

func (h *histogram) add(value time.Duration, n int64) {
	const firstListed, mostListed, mostAtOnce = 256, 1 << 18, 256
	h.counted.Max = max(h.counted.Max, value)
	if n > mostAtOnce {
		var out packer
		out.add(uint64(bucketOf(value)), uint64(n))
		h.counted.Merge(Distribution{Count: n, Buckets: out.bytes})
		return
	}
	if h.listed == nil {
		h.listed = make([]uint16, 0, firstListed)
	}
	for range n {
		h.listed = append(h.listed, uint16(bucketOf(value)))
	}
	if len(h.listed) >= mostListed {
		h.count()
	}
}

func (h *histogram) count() {
	var counts [BucketCount]uint32
	for _, bucket := range h.listed {
		counts[bucket]++
	}
	out := packer{bytes: make([]byte, 0, 2*min(len(h.listed), BucketCount))}
	for bucket, count := range &counts {
		if count > 0 {
			out.add(uint64(bucket), uint64(count))
		}
	}
	h.counted.Merge(Distribution{Count: int64(len(h.listed)), Buckets: out.bytes})
	h.listed = h.listed[:0]
}

// take empties the histogram into a Distribution.
func (h *histogram) take() Distribution {
	if len(h.listed) > 0 {
		h.count()
	}
	taken := h.counted
	h.counted = Distribution{}
	return taken
}
