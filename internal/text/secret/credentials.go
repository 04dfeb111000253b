package secret

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// credential is a secret value, and the name that is shown in its place.
type credential struct{ name, value string }

type credentials []credential

// plainWords are in many a URL's query and in many a message, and are nobody's secret.
var plainWords = []string{"true", "false", "null", "json", "polling", "websocket"}

// shortBytes is the length under which a value, such as "1" or "eu", would be found in every message.
const shortBytes = 4

func isDistinctive(value string) bool {
	return len(value) >= shortBytes && !slices.Contains(plainWords, value)
}

// isShort reports whether a credential, such as a PIN of three digits, can be told from ordinary text only by the words before it.
func (c credential) isShort() bool {
	return c.value != "" && len(c.value) < shortBytes && IsSecretField(c.name)
}

func (all *credentials) add(name, value string) {
	if c := (credential{name, value}); isDistinctive(value) || c.isShort() {
		*all = append(*all, c)
	}
}

// addEscaped adds a value as it was sent, and as a server reads it.
func (all *credentials) addEscaped(name, value string) {
	all.add(name, value)
	for _, unescape := range []func(string) (string, error){url.QueryUnescape, url.PathUnescape} { // they differ on "+"
		if plain, err := unescape(value); err == nil && plain != value {
			all.add(name, plain)
		}
	}
}

func (all *credentials) addURL(u *url.URL) {
	if u.User != nil {
		password, _ := u.User.Password()
		all.addBasic(base64.StdEncoding.EncodeToString([]byte(u.User.Username() + ":" + password)))
	}
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		name, value, _ := strings.Cut(pair, "=")
		if strings.Trim(value, "=") == "" { // a bare token, which may end in base64's padding
			name, value = "query", pair
		}
		all.addEscaped(name, value)
	}
}

// addBasic adds HTTP's Basic credentials, and the password in them. Without a password, the user's name is the secret.
func (all *credentials) addBasic(encoded string) {
	all.add("Authorization", encoded)
	decoded, _ := base64.StdEncoding.DecodeString(encoded) // what is no base64 has no password to find
	user, password, _ := strings.Cut(string(decoded), ":")
	all.add("password", cmp.Or(password, user))
	if password != "" && len(password) < shortBytes {
		all.add("user:password", string(decoded))
	}
}

func (all *credentials) addHeader(header http.Header) {
	for _, value := range header.Values("Authorization") {
		switch scheme, rest, hasScheme := strings.Cut(strings.TrimSpace(value), " "); {
		case !hasScheme:
			all.add("Authorization", scheme)
		case strings.EqualFold(scheme, "Basic"):
			all.addBasic(strings.TrimSpace(rest))
		default:
			all.add("Authorization", strings.TrimSpace(rest))
		}
	}
	for _, line := range header.Values("Cookie") {
		for pair := range strings.SplitSeq(line, ";") {
			all.addCookie(pair)
		}
	}
}

func (all *credentials) addCookie(pair string) {
	name, value, _ := strings.Cut(pair, "=")
	all.addEscaped("cookie."+strings.TrimSpace(name), strings.Trim(value, "\t \""))
}

var (
	wordStart  = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	secretName = regexp.MustCompile(`(?i)passw|passphrase|passcode|pwd|secret|token|credential|cookie|jwt|bearer|ticket|(pass|key)$|` +
		`(^|[^a-z])(o?auth|authorization|authcode|pin|pincode|otp|pw|sessionid|session.id|sid)s?([^a-z]|$)`)
)

// IsSecretField reports whether a column or a key of imported data has a name such as "password", "apiKey" or "pin", and not "ping".
func IsSecretField(name string) bool {
	return secretName.MatchString(wordStart.ReplaceAllString(name, "$1 $2"))
}
