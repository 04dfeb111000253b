package secret_test

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/arena/arena/internal/text/secret"
)

func TestASecretIsHiddenHoweverItIsSpelled(t *testing.T) {
	mask := secret.NewMask("t0k", map[string]string{"PASSWORD": `a "b"&c!`, "KEY": "abcd", "LONGER": "abcdef", "SHARD": "1", "NONE": ""}, "")
	for text, want := range map[string]string{
		`wrong: a "b"&c!`:               "wrong: [env.PASSWORD]",
		`{"p":"a \"b\"&c!"}`:            `{"p":"[env.PASSWORD]"}`,
		`{"p":"a \"b\"\u0026c!"}`:       `{"p":"[env.PASSWORD]"}`,
		`/in?p=a%20%22b%22%26c!`:        "/in?p=[env.PASSWORD]",
		`p=a+%22b%22%26c%21`:            "p=[env.PASSWORD]",
		"6 bytes 0a 04 61 62 63 64":     "6 bytes 0a 04 [env.KEY]",
		"abcdef, abcde, t0k":            "[env.LONGER], [env.KEY]e, [token]",
		"<b>a &quot;b&quot;&amp;c!</b>": "<b>[env.PASSWORD]</b>",
		"bot.js:1":                      "bot.js:1",
	} {
		if got := mask.Hide(text); got != want {
			t.Errorf("Hide(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestASecretCanBeAddedLater(t *testing.T) {
	mask := secret.NewMask("t0k", nil, "")
	earlier := mask
	mask.AddField("password", "a b&c")
	const text = "t0k a+b%26c abc é"
	if got := earlier.Hide(text); got != "[token] [password] abc é" {
		t.Errorf("got %q", got)
	}
	if got := earlier.Given().Hide(text); got != "[token] a+b%26c abc é" {
		t.Errorf("of the given secrets, got %q", got)
	}
}

func TestAShortSecretIsHiddenOnlyAfterAWordThatAnnouncesIt(t *testing.T) {
	mask := secret.NewMask("", map[string]string{"OTP": "77", "SHARD": "1"}, "ann:x7!@host/?key=k9&v=2")
	mask.AddField("pin", "401")
	mask.AddField("pin", "123")
	for text, want := range map[string]string{
		`wrong PIN 123`:                      `wrong PIN [pin]`,
		`{"user":"ann","userPin":123,"n":1}`: `{"user":"ann","userPin":[pin],"n":1}`,
		`/in?pin=123&otp=77&key=k9&v=2`:      `/in?pin=[pin]&otp=[env.OTP]&key=[key]&v=2`,
		`bad password for ann: "x7!"`:        `bad password for ann: "[password]"`,
		`no ws://ann:x7!@host`:               `no ws://[user:password]@host`,
		`pin=123; node=401`:                  `pin=[pin]; node=401`,
		`the PIN is 123, error 401`:          `the PIN is [pin], error 401`,
		`HTTP 401 at tick 123, ping 77`:      `HTTP 401 at tick 123, ping 77`,
		`pin 1234, pin a123, token 1`:        `pin 1234, pin a123, token 1`,
	} {
		if got := mask.Hide(text); got != want {
			t.Errorf("Hide(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestTheCredentialsOfARequest(t *testing.T) {
	run := secret.NewMask("", map[string]string{"PEM": "-----BEGIN\r\nMIIEvQ\n"}, "ada:l0velace@host:7777/ws?key=a%2Fb+cd&EIO=4&status=true")
	session := run.ForSession()
	session.AddRequest(&url.URL{User: url.User("only-a-name"), RawQuery: "dG9rZW4="},
		http.Header{"Authorization": {"Basic Ym9iOmJ1aWxkZXI="}, "Cookie": {`lang=en; sid="s%3Aabc"`}})
	session.AddRequest(&url.URL{}, http.Header{"Authorization": {"Bearer eyJ.x"}})
	session.AddCookies(http.Header{"Set-Cookie": {"next=n0nce; Path=/game"}})
	for text, want := range map[string]string{
		"ada l0velace YWRhOmwwdmVsYWNl":          "ada [password] [Authorization]",
		`a%2Fb+cd, a/b cd, a/b+cd, a\/b cd`:      "[key], [key], [key], [key]",
		"EIO=4&status=true, lang=en; Path=/game": "EIO=4&status=true, lang=en; Path=/game",
		"only-a-name dG9rZW4=":                   "[password] [query]",
		"bob:builder, Bearer eyJ.x":              "bob:[password], Bearer [Authorization]",
		"s:abc s%3Aabc n0nce":                    "[cookie.sid] [cookie.sid] [cookie.next]",
		"MIIEvQ":                                 "[env.PEM]",
	} {
		if got := session.Hide(text); got != want {
			t.Errorf("Hide(%q) = %q, want %q", text, got, want)
		}
	}
	if got := run.Hide("n0nce"); got != "n0nce" {
		t.Errorf("the run has kept a session's cookie: %q", got)
	}
}

func TestASessionThatPollsKeepsItsLoginAndItsLatest(t *testing.T) {
	session := secret.Mask{}.ForSession()
	for i := range 1000 {
		session.AddRequest(&url.URL{RawQuery: fmt.Sprintf("t=poll%03d", i)}, nil)
	}
	if got := session.Hide("poll000 poll500 poll999"); got != "[t] poll500 [t]" {
		t.Errorf("got %q", got)
	}
}

func TestOnlyQuotedTextIsMaskedAndBeforeItIsCut(t *testing.T) {
	mask := secret.NewMask("sesame-and-more", map[string]string{"WHO": "server"}, "")
	for got, want := range map[string]string{
		mask.Sprintf("the server's %s is %.9q, not %d", "server", "sesame-and-more", 7): `the server's server is "[token]", not 7`,
		mask.HideQuoted(`the server sent "a \"server\"" to the server`):                 `the server sent "a \"[env.WHO]\"" to the server`,
		mask.Excerpt("no sesame-and-more, sesame-and-more", 5):                          "no [token]",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestIsSecretField(t *testing.T) {
	for want, names := range map[bool][]string{
		true:  {"Password", "pwd", "apiKey", "refresh_token", "jwt", "auth", "userAuth", "PIN", "pin_code", "client-secret", "sessionId"},
		false: {"user", "author", "ping", "spin", "keyboard", "passenger", "side", "room", "session_length"},
	} {
		for _, name := range names {
			if secret.IsSecretField(name) != want {
				t.Errorf("%s: want %v", name, want)
			}
		}
	}
}
