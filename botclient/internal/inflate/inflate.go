// Package inflate decompresses whole messages and HTTP bodies, up to a limit.
package inflate

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
)

// maxZstdWindow is what RFC 9659 allows in HTTP.
const maxZstdWindow = 8 << 20

// ErrTooLarge is the error for data that decompresses to more than the limit.
var ErrTooLarge = errors.New("it is too large once it is decompressed")

// readers are kept between calls, because each holds 40 KB and a script may inflate every state.
type readers struct {
	gzip gzip.Reader
	zlib io.ReadCloser
	raw  io.ReadCloser
}

var pool = sync.Pool{New: func() any { return new(readers) }}

// Deflate decompresses gzip, zlib or raw deflate. The first bytes tell them apart: no compressor starts raw deflate with either header.
func Deflate(data []byte, limit int) ([]byte, error) {
	r := pool.Get().(*readers)
	defer pool.Put(r)
	reader, err := r.open(data)
	if err != nil {
		return nil, err
	}
	return readAll(reader, limit)
}

func (r *readers) open(data []byte) (_ io.Reader, err error) {
	source := bytes.NewReader(data)
	switch {
	case bytes.HasPrefix(data, []byte{0x1f, 0x8b}):
		return &r.gzip, r.gzip.Reset(source)
	case isZlib(data) && r.zlib == nil:
		r.zlib, err = zlib.NewReader(source)
		return r.zlib, err
	case isZlib(data):
		return r.zlib, r.zlib.(zlib.Resetter).Reset(source, nil)
	case r.raw == nil:
		r.raw = flate.NewReader(source)
		return r.raw, nil
	default:
		return r.raw, r.raw.(flate.Resetter).Reset(source, nil)
	}
}

// isZlib looks for the header of RFC 1950: method 8, in two bytes that make a multiple of 31.
func isZlib(data []byte) bool {
	return len(data) >= 2 && data[0]&0x0f == 8 && (int(data[0])<<8|int(data[1]))%31 == 0
}

// Brotli decompresses RFC 7932's format.
func Brotli(data []byte, limit int) ([]byte, error) {
	return readAll(brotli.NewReader(bytes.NewReader(data)), limit)
}

// Zstd decompresses RFC 8878's format.
func Zstd(data []byte, limit int) ([]byte, error) {
	reader, err := zstd.NewReader(bytes.NewReader(data), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return readAll(reader, limit)
}

func readAll(reader io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(reader, int64(limit)+1))
	if len(data) > limit {
		return nil, ErrTooLarge
	}
	return data, err
}
