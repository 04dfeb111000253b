// Package display words figures and foreign text the same way in every output.
package display

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Milliseconds converts d for a report.
func Milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// Duration gives d to about three digits, as in 0.04ms, 51.2ms, 2.05s or 9m30s.
func Duration(d time.Duration) string {
	switch {
	case d < time.Second:
		return Number(Milliseconds(d)) + "ms"
	case d < time.Minute:
		return Number(d.Seconds()) + "s"
	default:
		return d.Round(time.Second).String()
	}
}

// Ms is Duration for a figure in milliseconds.
func Ms(ms float64) string { return Duration(time.Duration(ms * float64(time.Millisecond))) }

// Moment gives a time since the start of a run, as in 4.2s or 9m30s.
func Moment(since time.Duration) string {
	if since < time.Minute {
		return strconv.FormatFloat(since.Seconds(), 'f', 1, 64) + "s"
	}
	return Duration(since)
}

// MomentS is Moment for a figure in seconds.
func MomentS(s float64) string { return Moment(time.Duration(s * float64(time.Second))) }

// Share gives part as a percentage of whole.
func Share(part, whole int64) string { return Number(100*float64(part)/float64(whole)) + "%" }

// Number gives v to three digits or three decimals, without trailing zeros.
func Number(v float64) string {
	scale := 1000.0
	for bound := 1.0; bound <= 100 && math.Abs(v) >= bound; bound *= 10 {
		scale /= 10
	}
	return strconv.FormatFloat(math.Round(v*scale)/scale, 'f', -1, 64)
}

// PerSecond gives a rate to three digits, as in 29.7/s.
func PerSecond(rate float64) string { return Number(rate) + "/s" }

// Bytes gives a size to three digits, in powers of a thousand, as in 640B or 1.25MB.
func Bytes(n float64) string {
	units := []string{"B", "kB", "MB", "GB"}
	for len(units) > 1 && math.Abs(n) >= 999.5 {
		n, units = n/1000, units[1:]
	}
	return Number(n) + units[0]
}

// Plural counts things, as in "1 bot" or "20 bots".
func Plural[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.FormatInt(int64(n), 10) + " " + noun
}

// Name quotes a room's name. Of a long one, such as a UUID, it keeps the two ends, where ids differ.
func Name(name string) string {
	const longest, head, tail = 24, 8, 6
	if letters := []rune(name); len(letters) > longest {
		name = string(letters[:head]) + "…" + string(letters[len(letters)-tail:])
	}
	return strconv.Quote(name)
}

// Printable spells out every character that could act on a terminal or break a line.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}
