package reports

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/arena/arena/internal/text/textfile"
)

// The limits lie well above what the longest run writes. Bytes alone would not
// bound the memory, since two of them make a whole empty object.
const (
	maxFileMiB = 64
	maxObjects = 30_000
	maxValues  = 500_000
)

var errNotAReport = errors.New("not an arena report: give the file that --json wrote")

// ReadFile reads what [Report.WriteJSON] wrote, in this format or an earlier one,
// also after a shell has added a byte order mark or turned it into UTF-16.
func ReadFile(path string) (*Report, error) {
	text, err := textfile.Read(path, maxFileMiB)
	if err != nil {
		return nil, err
	}
	r, err := parse([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

func parse(data []byte) (*Report, error) {
	data = bytes.TrimSpace(data)
	switch {
	case len(data) == 0:
		return nil, fmt.Errorf("empty, so %w", errNotAReport)
	case bytes.Count(data, []byte("{")) > maxObjects, bytes.Count(data, []byte(",")) > maxValues:
		return nil, fmt.Errorf("too many entries, so %w", errNotAReport)
	case data[0] != '{':
		return nil, errNotAReport
	}

	// The format comes first, because a newer one may have given a field another type.
	var head struct{ Format, Verdict json.RawMessage }
	if err := json.Unmarshal(data, &head); err != nil {
		return nil, damaged(err)
	}
	var format int
	if json.Unmarshal(head.Format, &format) != nil || format < 1 {
		return nil, errNotAReport
	}
	if format > Format {
		return nil, fmt.Errorf("the report has format %d, and this arena reads up to format %d: upgrade arena", format, Format)
	}
	if head.Verdict == nil {
		return nil, errNotAReport
	}

	r := &Report{}
	if err := json.Unmarshal(data, r); err != nil {
		return nil, damaged(err)
	}
	if err := r.validate(); err != nil {
		return nil, damaged(err)
	}
	return r, nil
}

func damaged(err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%.80s cannot be this %.40s", wrong.Field, wrong.Value)
	}
	return fmt.Errorf("the report is damaged (%w): fetch the file again, or repeat the run", err)
}

func (r *Report) validate() error {
	if !slices.Contains([]Verdict{Pass, Fail, Invalid, Interrupted}, r.Verdict) {
		return fmt.Errorf("%.40q is no verdict", r.Verdict)
	}
	if r.Verdict == Pass && slices.ContainsFunc(r.Checks, Check.Failed) {
		return errors.New("it says PASS, but holds a failed check")
	}
	if len(r.Metrics) == 0 && len(r.Checks) == 0 && r.Verdict.conclusive() {
		return errors.New("it has neither metrics nor checks")
	}
	for _, interval := range append([]Interval{{Metrics: r.Metrics}}, r.Timeline...) {
		for name, m := range interval.Metrics {
			if min(float64(m.Count), m.P50Ms, m.P90Ms, m.P99Ms, m.MaxMs) < 0 {
				return fmt.Errorf("%.80q has a figure below zero", name)
			}
			if _, err := m.decode(); err != nil && m.Histogram != "" {
				return fmt.Errorf("a histogram of %.80q cannot be read: %w", name, err)
			}
		}
	}
	return nil
}
