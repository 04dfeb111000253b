package scan_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/arena/arena/botclient/internal/script/scan"
)

// The scanner has a quick path and a full one, so this tries every short text, as an element and as a property too.
func TestScanJSONTakesWhatEncodingJSONTakes(t *testing.T) {
	pieces := strings.Split(`[_]_{_}_,_:_ _"a"_"_\_0_1_._e_-_null`, "_")
	var d scan.Document
	var try func(text string, more int)
	try = func(text string, more int) {
		for _, whole := range []string{text, "[" + text + "]", `{"a":` + text + "}"} {
			rest, err := d.ScanJSON(whole)
			if valid := json.Valid([]byte(whole)); valid != (err == nil && rest == "") {
				t.Fatalf("%s is valid: %v. The scan left %q, with the error %v", whole, valid, rest, err)
			}
		}
		for i := 0; i < len(pieces) && more > 0; i++ {
			try(text+pieces[i], more-1)
		}
	}
	try("", 5)
}
