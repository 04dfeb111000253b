package secret_test

import (
	"testing"

	"github.com/arena/arena/internal/text/secret"
)

func TestASecretIsHiddenHoweverItIsSpelled(t *testing.T) {
	mask := secret.NewMask("t0k", map[string]string{"PASSWORD": `a "b"&c!`, "KEY": "abcd", "LONGER": "abcdef", "SHARD": "1", "NONE": ""})
	for text, want := range map[string]string{
		`wrong: a "b"&c!`:           "wrong: [env.PASSWORD]",
		`{"p":"a \"b\"&c!"}`:        `{"p":"[env.PASSWORD]"}`,
		`{"p":"a \"b\"\u0026c!"}`:   `{"p":"[env.PASSWORD]"}`,
		`/in?p=a%20%22b%22%26c!`:    "/in?p=[env.PASSWORD]",
		`p=a+%22b%22%26c%21`:        "p=[env.PASSWORD]",
		"6 bytes 0a 04 61 62 63 64": "6 bytes 0a 04 [env.KEY]",
		"abcdef, abcde, t0k":        "[env.LONGER], [env.KEY]e, [token]",
		"bot.js:1":                  "bot.js:1",
	} {
		if got := mask.Hide(text); got != want {
			t.Errorf("Hide(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestASecretCanBeAddedLater(t *testing.T) {
	mask := secret.NewMask("t0k", nil)
	earlier := mask
	mask.Add("password", "a b&c")
	mask.Add("password", "abc")
	const text = "t0k a+b%26c abc é"
	if got := earlier.Hide(text); got != "[token] [password] abc é" {
		t.Errorf("got %q", got)
	}
	if got := earlier.Given().Hide(text); got != "[token] a+b%26c abc é" {
		t.Errorf("of the given secrets, got %q", got)
	}
}
