package measure

import (
	"encoding/binary"
	"math"
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"
)

// Every histogram has the same shape, so that a bucket's index means the same in all.
const (
	finest   = time.Microsecond
	longest  = time.Minute // a longer sample counts as this, beside the true maximum
	decimals = 3
)

// histogram takes samples on the hot path.
type histogram struct {
	counts *hdr.Histogram // made on first use: it weighs 139 KB
	max    time.Duration
	// Samples wait here and are counted in a row, so that their buckets come from memory side by side.
	waiting []sample
}

type sample struct{ value, n int64 }

func (h *histogram) add(value time.Duration, n int64) {
	const maxWaiting = 512
	if h.counts == nil {
		h.counts, h.waiting = newCounts(), make([]sample, 0, maxWaiting)
	}
	h.max = max(h.max, value)
	if h.waiting = append(h.waiting, sample{int64(min(value, longest)), n}); len(h.waiting) == maxWaiting {
		h.count()
	}
}

func (h *histogram) count() {
	for _, s := range h.waiting {
		_ = h.counts.RecordValues(s.value, s.n) // fails only out of range
	}
	h.waiting = h.waiting[:0]
}

// take empties the histogram into a Distribution.
func (h *histogram) take() Distribution {
	h.count()
	if h.counts == nil || h.counts.TotalCount() == 0 {
		return Distribution{}
	}
	d := Distribution{Count: h.counts.TotalCount(), Max: h.max}
	var out packer
	for index, count := range h.counts.Export().Counts {
		if count > 0 {
			out.add(uint64(index), uint64(count))
		}
	}
	d.Buckets = out.bytes
	h.counts.Reset()
	h.max = 0
	return d
}

// Distribution is an HDR histogram at rest. It keeps only the buckets in use,
// so that a timeline can hold hundreds and merge them each second: the library's
// own encoding takes milliseconds to pack or unpack. Its bytes are never changed in place.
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
	// The library rounds to the nearest rank, which would forgive one slow sample in 60.
	rank := math.Ceil(p*float64(d.Count)/100 - 1e-9)
	if rank >= float64(d.Count) {
		return d.Max
	}
	value := time.Duration(d.histogram().ValueAtPercentile(100 * (rank - 0.25) / float64(d.Count)))
	if value >= longest {
		return d.Max
	}
	return min(value, d.Max)
}

// Indistinct reports whether two values share a bucket, so that no percentile tells them apart.
func Indistinct(a, b time.Duration) bool {
	return max(a, b) < longest && shape.ValuesAreEquivalent(int64(a), int64(b))
}

// Encode returns HdrHistogram's compressed V2 encoding, in base64.
func (d Distribution) Encode() string {
	encoded, _ := d.histogram().Encode(hdr.V2CompressedEncodingCookieBase) // fails only for another cookie
	return string(encoded)
}

var (
	shape       = newCounts()
	bucketCount = uint64(len(shape.Export().Counts))
)

func newCounts() *hdr.Histogram { return hdr.New(int64(finest), int64(longest), decimals) }

func (d Distribution) histogram() *hdr.Histogram {
	counts := make([]int64, bucketCount)
	for c := unpack(d.Buckets); c.index < bucketCount; c.next() {
		counts[c.index] = int64(c.count)
	}
	return hdr.Import(&hdr.Snapshot{
		LowestTrackableValue: int64(finest), HighestTrackableValue: int64(longest), SignificantFigures: decimals, Counts: counts,
	})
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
