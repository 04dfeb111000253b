package watch

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"strconv"
)

// oldGeneration returns the bytes in use in a local JVM's old generation. Its resident memory cannot show a leak there, once the heap
// has been touched. HotSpot keeps its counters in the file that jstat reads, unless it has -XX:-UsePerfData or -XX:+PerfDisableSharedMem.
func oldGeneration(pid int32) (used float64, found bool) {
	const maxBytes = 2 << 20                              // the most that -XX:PerfDataMemorySize allows
	for _, temp := range []string{"/tmp", os.TempDir()} { // on Linux, a JVM ignores TMPDIR
		paths, _ := filepath.Glob(filepath.Join(temp, "hsperfdata_*", strconv.Itoa(int(pid))))
		for _, path := range paths {
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= maxBytes {
				data, _ := os.ReadFile(path) // what cannot be read has no counters
				return perfCounter(data, "sun.gc.generation.1.space.0.used")
			}
		}
	}
	return 0, false
}

// perfPrologue and perfEntry are HotSpot's PerfDataPrologue and PerfDataEntry. They are in the machine's byte order, but for the magic.
type perfPrologue struct {
	Magic      [4]byte
	_          [20]byte
	FirstEntry uint32
}

type perfEntry struct {
	Length, NameAt uint32 // offsets count from the entry's start
	_              [8]byte
	ValueAt        uint32
}

// perfCounter finds a counter of 64 bits in a JVM's performance data.
func perfCounter(data []byte, name string) (value float64, found bool) {
	from := func(at int64) []byte { return data[min(at, int64(len(data))):] }
	decode := func(at int64, into any) bool {
		_, err := binary.Decode(from(at), binary.NativeEndian, into)
		return err == nil
	}
	var prologue perfPrologue
	if !decode(0, &prologue) || prologue.Magic != [4]byte{0xca, 0xfe, 0xc0, 0xc0} {
		return 0, false
	}
	var entry perfEntry
	for at := int64(prologue.FirstEntry); decode(at, &entry) && entry.Length > 0; at += int64(entry.Length) {
		if bytes.HasPrefix(from(at+int64(entry.NameAt)), []byte(name+"\x00")) {
			var counter uint64
			found = decode(at+int64(entry.ValueAt), &counter)
			return float64(counter), found
		}
	}
	return 0, false
}
