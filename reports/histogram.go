package reports

import (
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"io"
	"iter"
	"math"
	"strings"

	hdr "github.com/HdrHistogram/hdrhistogram-go"
)

// maxDigits keeps a decoded histogram within half a megabyte. The library would
// allocate 49 MB for a few dozen bytes that claim five digits.
const maxDigits = 3

func (m Metric) decode() (*hdr.Histogram, error) {
	var outer struct{ Cookie, Length int32 }
	var inner struct{ Cookie, Length, IndexOffset, Digits int32 }
	var inflated io.Reader
	encoded := base64.NewDecoder(base64.StdEncoding, strings.NewReader(m.Histogram))
	err := binary.Read(encoded, binary.BigEndian, &outer)
	if err == nil {
		inflated, err = zlib.NewReader(encoded)
	}
	if err == nil {
		err = binary.Read(inflated, binary.BigEndian, &inner)
	}
	if err != nil {
		return nil, err
	}
	if inner.Digits > maxDigits {
		return nil, errors.New("it claims more digits than arena records")
	}
	return hdr.Decode([]byte(m.Histogram))
}

// curve yields the measure in milliseconds by percentile, counted in nines, as
// far as there are samples. It yields nothing without a histogram.
func (m Metric) curve() iter.Seq2[float64, float64] {
	const stepsPerNine = 20
	return func(yield func(nines, ms float64) bool) {
		h, err := m.decode()
		if err != nil || h.TotalCount() == 0 {
			return
		}
		end := math.Log10(float64(h.TotalCount()))
		for step := 0.0; step/stepsPerNine < end; step++ {
			nines := step / stepsPerNine
			ns := h.ValueAtPercentile(100 - 100*math.Pow(10, -nines))
			if !yield(nines, min(float64(ns)/1e6, m.MaxMs)) {
				return
			}
		}
		yield(end, m.MaxMs)
	}
}
