package display

import (
	"testing"
	"time"
)

func TestWording(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Duration(40 * time.Microsecond), "0.04ms"},
		{Ms(51.24), "51.2ms"},
		{Ms(2049), "2.05s"},
		{Duration(570*time.Second + time.Millisecond), "9m30s"},
		{MomentS(4.24), "4.2s"},
		{Number(12345.6), "12346"},
		{Share(1, 3), "33.3%"},
		{Plural(1, "bot"), "1 bot"},
		{Plural(0, "bot"), "0 bots"},
		{Printable("né \x1b[2J\r\n\u202e"), `né \x1b[2J\r\n\u202e`},
		{Paint("FAIL", false), "FAIL"},
		{Paint("INVALID", true), "\x1b[1;33mINVALID\x1b[0m"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
