package measure

import (
	"flag"
	"reflect"
	"slices"
	"testing"
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"
	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func distributionOf(samples ...time.Duration) Distribution {
	var h histogram
	for _, sample := range samples {
		h.add(sample, 1)
	}
	return h.take()
}

func samplesUpTo(most time.Duration) *rapid.Generator[[]time.Duration] {
	return rapid.SliceOfN(rapid.Map(rapid.Int64Range(0, int64(most)), func(ns int64) time.Duration { return time.Duration(ns) }), 1, 300)
}

func TestAPercentileIsNeverBelowTheTrueOneAndWithinThreeDigits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		samples, permille := samplesUpTo(Longest/2).Draw(t, "samples"), rapid.IntRange(1, 999).Draw(t, "permille")
		slices.Sort(samples)
		want := samples[(permille*len(samples)+999)/1000-1]
		if got := distributionOf(samples...).Percentile(float64(permille) / 10); got < want || got > want+want/1000+Finest {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}

func TestASamplePastTheRangeIsCountedWithItsTrueMaximum(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		huge := time.Duration(rapid.Int64Range(int64(Longest), int64(30*24*time.Hour)).Draw(t, "huge"))
		samples := append(samplesUpTo(time.Second).Draw(t, "samples"), huge, huge, huge, huge)
		d := distributionOf(samples...)
		if d.Count != int64(len(samples)) || d.Max != huge || d.Percentile(99) != huge {
			t.Fatalf("%d samples up to %s, p99 %s", d.Count, d.Max, d.Percentile(99))
		}
	})
}

func TestBucketsAreThoseOfHdrHistogram(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := min(Longest, time.Duration(rapid.Int64Range(0, 1<<rapid.IntRange(1, 36).Draw(t, "bits")).Draw(t, "value")))
		library := hdr.New(int64(Finest), int64(Longest), Decimals)
		if err := library.RecordValue(int64(value)); err != nil {
			t.Fatal(err)
		}
		counts, bucket := library.Export().Counts, bucketOf(value)
		if len(counts) != BucketCount || counts[bucket] != 1 || int64(highestIn(bucket)) != library.Max() {
			t.Fatalf("bucket %d of %d, up to %d; the library's goes up to %d", bucket, len(counts), highestIn(bucket), library.Max())
		}
	})
}

func TestMergingEqualsRecordingInOnePlace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		parts := rapid.SliceOfN(samplesUpTo(2*Longest), 1, 4).Draw(t, "parts")
		var merged Distribution
		for _, part := range parts {
			merged.Merge(distributionOf(part...))
		}
		if whole := distributionOf(slices.Concat(parts...)...); !reflect.DeepEqual(merged, whole) {
			t.Fatalf("merged %v, whole %v", merged, whole)
		}
	})
}
