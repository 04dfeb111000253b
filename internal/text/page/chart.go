package page

import (
	"encoding/json"
	"math"
)

// Chart is what assets/charts.js draws.
type Chart struct {
	Title  string   `json:"title"`
	X      Unit     `json:"x"` // all charts over Seconds share their range, cursor and zoom
	Y      Unit     `json:"y"`
	Series []Series `json:"series"`
	Limits []Limit  `json:"limits,omitempty"`
	Marks  []Mark   `json:"marks,omitempty"`
	Bands  []Band   `json:"bands,omitempty"`
	// Close starts the Y axis near the lowest value and not at zero, to show a small change in a large figure.
	Close bool `json:"close,omitempty"`
}

// Unit says how an axis words its values.
type Unit string

// The units.
const (
	Seconds      Unit = "seconds"
	Milliseconds Unit = "ms"
	Bytes        Unit = "bytes"
	Count        Unit = "count"
	Percent      Unit = "percent"
	Nines        Unit = "nines" // a percentile: 1 is 90%, 2 is 99%
)

// Series is one line, with its points by rising X.
type Series struct {
	Label  string  `json:"label"`
	Colour int     `json:"colour"` // 0 to 2
	Dashed bool    `json:"dashed"` // as for a trend, or the earlier of two runs
	X      []Value `json:"x"`
	Y      []Value `json:"y"`
}

// Add appends a point. A y of NaN breaks the line.
func (s *Series) Add(x, y float64) { s.X, s.Y = append(s.X, Value(x)), append(s.Y, Value(y)) }

// Limit is a level drawn across a chart.
type Limit struct {
	Label string `json:"label"`
	Y     Value  `json:"y"`
}

// Band is a shaded stretch of the X axis.
type Band struct {
	Label string `json:"label"`
	From  Value  `json:"from"`
	To    Value  `json:"to"`
	Tone  Tone   `json:"tone"`
}

// Mark points out one place on a chart.
type Mark struct {
	Label string `json:"label"`
	X     Value  `json:"x"`
	Y     Value  `json:"y"`
	Tone  Tone   `json:"tone"`
}

// Value is a coordinate, which may be missing.
type Value float64

// MarshalJSON writes null for what JSON has no number for.
func (v Value) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(v))
}
