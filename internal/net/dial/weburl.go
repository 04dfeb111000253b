package dial

import (
	"net/url"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

// ParseWeb reads an http(s):// or ws(s):// URL as a browser does, relative to base if that is not nil. Unlike net/url, it
// percent-encodes a query, resolves "..", and writes a host in punycode. The result has no fragment, since none is ever sent.
func ParseWeb(text string, base *url.URL) (*url.URL, error) {
	parse := whatwg.Parse
	if base != nil {
		parse = func(text string) (*whatwg.Url, error) { return whatwg.ParseRef(base.String(), text) }
	}
	parsed, err := parse(text)
	if err != nil {
		return nil, err
	}
	u := &url.URL{
		Scheme: parsed.Scheme(), Host: parsed.Host(), Path: unescape(parsed.Pathname()), RawPath: parsed.Pathname(),
		RawQuery: parsed.Query(), ForceQuery: strings.HasSuffix(parsed.Href(true), "?"),
	}
	if parsed.Password() != "" {
		u.User = url.UserPassword(unescape(parsed.Username()), unescape(parsed.Password()))
	} else if parsed.Username() != "" {
		u.User = url.User(unescape(parsed.Username()))
	}
	return u, nil
}

// IsWeb reports whether a scheme's URLs are for ParseWeb.
func IsWeb(scheme string) bool { return defaultPorts[scheme] != "" }

// unescape leaves text with a stray % as it is.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// verbatim returns a URL whose request line has the path exactly as ParseWeb wrote it. net/url would escape a "|" or a stray "%".
func verbatim(u *url.URL) *url.URL {
	if u.RawPath == "" || strings.HasPrefix(u.RawPath, "//") { // net/url would take an opaque "//a" for a host
		return u
	}
	exact := *u
	exact.Opaque = u.RawPath
	return &exact
}
