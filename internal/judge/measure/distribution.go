package measure

import (
	"encoding/binary"
	"iter"
	"math"
	"time"
)

// Distribution is a compact HDR histogram. It keeps only the buckets in use, so that a timeline can hold hundreds and merge them
// each second. hdrhistogram-go's own encoding takes milliseconds to pack or unpack. Buckets is never changed in place, so copies
// may share it.
type Distribution struct {
	Count   int64
	Max     time.Duration
	Buckets []byte // varint pairs: the step from the previous index, and a count
}

// Merge adds the samples of other.
func (d *Distribution) Merge(other Distribution) {
	if other.Count == 0 {
		return
	}
	out := packer{bytes: make([]byte, 0, max(len(d.Buckets), len(other.Buckets)))}
	a, b := unpack(d.Buckets), unpack(other.Buckets)
	for a.index != endOfBuckets || b.index != endOfBuckets {
		index := min(a.index, b.index)
		out.add(index, a.takeAt(index)+b.takeAt(index))
	}
	*d = Distribution{Count: d.Count + other.Count, Max: max(d.Max, other.Max), Buckets: out.bytes}
}

// Percentile returns the least value that p percent of the samples do not
// exceed, rounded up to the histogram's three digits. It is 0 without samples.
func (d Distribution) Percentile(p float64) time.Duration {
	// The rank rounds up. Rounding to the nearest would let the p99 of 60 samples ignore the slowest one.
	rank := int64(math.Ceil(p*float64(d.Count)/100 - 1e-9))
	for bucket, count := range d.Counts() {
		rank -= count
		if rank <= 0 && highestIn(bucket) < Longest {
			return min(highestIn(bucket), d.Max)
		}
	}
	return d.Max
}

// CountOver counts the samples that are longer than a value, to the histogram's three digits.
func (d Distribution) CountOver(value time.Duration) (n int64) {
	for bucket, count := range d.Counts() {
		if bucket > bucketOf(min(value, Longest/2)) {
			n += count
		}
	}
	return n
}

// Counts yields each bucket in use with its count, in ascending order.
func (d Distribution) Counts() iter.Seq2[int, int64] {
	return func(yield func(int, int64) bool) {
		for c := unpack(d.Buckets); c.index < BucketCount; c.next() {
			if !yield(int(c.index), int64(c.count)) {
				return
			}
		}
	}
}

type packer struct {
	bytes []byte
	index uint64
}

func (p *packer) add(index, count uint64) {
	p.bytes = binary.AppendUvarint(binary.AppendUvarint(p.bytes, index-p.index), count)
	p.index = index
}

const endOfBuckets = math.MaxUint64

// cursor stands on one bucket of a Distribution.
type cursor struct {
	rest         []byte
	index, count uint64
}

func unpack(buckets []byte) cursor {
	c := cursor{rest: buckets}
	c.next()
	return c
}

func (c *cursor) next() {
	step, n := binary.Uvarint(c.rest)
	count, m := binary.Uvarint(c.rest[max(n, 0):])
	if n <= 0 || m <= 0 {
		*c = cursor{index: endOfBuckets}
		return
	}
	*c = cursor{rest: c.rest[n+m:], index: c.index + step, count: count}
}

// takeAt returns the count at index and moves past it, or 0 if the cursor is further on.
func (c *cursor) takeAt(index uint64) uint64 {
	if c.index != index {
		return 0
	}
	count := c.count
	c.next()
	return count
}
