package display

import (
	"cmp"
)

// Colour is a terminal's colour code.
type Colour string

// The colours of results.
const (
	Green  Colour = "32"
	Red    Colour = "31"
	Yellow Colour = "33"
)

// Paint gives text the colour c, if there is one and colour is on.
func (c Colour) Paint(text string, on bool) string {
	if !on || c == "" {
		return text
	}
	return "\x1b[1;" + string(c) + "m" + text + "\x1b[0m"
}

// Paint colours a result word such as PASS or FAIL, if colour is on.
func Paint(result string, on bool) string {
	return cmp.Or(map[string]Colour{"PASS": Green, "FAIL": Red}[result], Yellow).Paint(result, on)
}
