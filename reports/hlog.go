package reports

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/arena/arena/internal/text/display"
)

// notInTag matches what would end a tag or its line.
var notInTag = regexp.MustCompile(`[^\w.-]`)

// WriteHlog writes the timeline as HdrHistogram's interval log, in nanoseconds.
// Each line is tagged with the name of its measure.
func (r *Report) WriteHlog(w io.Writer) error {
	var log bytes.Buffer
	started := float64(r.Run.Started.UnixMilli()) / 1000
	fmt.Fprintf(&log, "#[Histogram log format version 1.3]\n#[arena verdict: %s]\n", display.Printable(string(r.Verdict)))
	fmt.Fprintf(&log, "#[StartTime: %.3f (seconds since epoch), %s]\n", started, r.Run.Started.UTC().Format(time.RFC3339))
	fmt.Fprintf(&log, "#[BaseTime: %.3f (seconds since epoch)]\n", started)
	fmt.Fprintln(&log, `"StartTimestamp","Interval_Length","Interval_Max","Interval_Compressed_Histogram"`)
	for _, interval := range r.Timeline {
		for _, name := range slices.SortedFunc(maps.Keys(interval.Metrics), byWeight) {
			if m := interval.Metrics[name]; m.Count > 0 && m.Histogram != "" {
				fmt.Fprintf(&log, "Tag=%s,%.3f,%.3f,%.3f,%s\n",
					notInTag.ReplaceAllString(name, "_"), interval.StartS, interval.LengthS, m.MaxMs, display.Printable(m.Histogram))
			}
		}
	}
	_, err := log.WriteTo(w)
	return err
}
