package codectest

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"pgregory.net/rapid"
)

// The generators here make JavaScript source, which Node and goja both evaluate.

var (
	texts = rapid.Map(rapid.OneOf(rapid.StringN(0, 5, -1), rapid.StringN(30, 300, -1)), func(s string) string {
		quoted, _ := json.Marshal(strings.TrimLeft(s, "\ufeff")) // the peers' TextDecoder drops a leading byte order mark
		return string(quoted)
	})
	blobs = rapid.Map(rapid.SliceOfN(rapid.IntRange(0, 255), 0, 20), func(bytes []int) string {
		list, _ := json.Marshal(bytes)
		return fmt.Sprintf("new Uint8Array(%s)", list)
	})
	floats = rapid.OneOf(
		rapid.Map(rapid.Float64(), func(n float64) string { return strconv.FormatFloat(n, 'g', -1, 64) }),
		rapid.SampledFrom([]string{"NaN", "Infinity", "-Infinity", "0.1"}),
	)
	booleans = rapid.Map(rapid.Bool(), strconv.FormatBool)

	signed64   = rapid.OneOf(rapid.Int64(), rapid.SampledFrom([]int64{1<<53 - 1, 1 << 53, 1 - 1<<53, -1 << 53, math.MinInt64}))
	unsigned64 = rapid.OneOf(rapid.Uint64(), rapid.SampledFrom([]uint64{1<<53 - 1, 1 << 53, math.MaxUint64}))
)

func printed[T any](format string, values *rapid.Generator[T]) *rapid.Generator[string] {
	return rapid.Map(values, func(value T) string { return fmt.Sprintf(format, value) })
}

// drawList has lengths on both sides of the size at which a value becomes lazy.
func drawList(t *rapid.T, depth int, draw func() string) string {
	items := make([]string, rapid.SampledFrom([]int{0, 1, 3, 30 >> (2 * depth)}).Draw(t, "length"))
	for i := range items {
		items[i] = draw()
	}
	return strings.Join(items, ",")
}
