// Package secret keeps credentials out of what arena writes.
//
// Text from a server, a script or a client process is masked once, where it enters arena and before it is cut short.
// Whatever is built from it later needs no care, and arena's own words never pass through a [Mask].
//
// The list of credentials is closed: ARENA_TOKEN, the values of --env, a URL's password and query values,
// Authorization headers, cookies, and the fields of imported data that have a name such as "password".
package secret

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Mask replaces secrets by their names. Its copies share them, and any goroutine may use one. The zero value has none.
type Mask struct {
	given   *index // known before the run
	data    *index // read from imported files
	session *recent
}

// NewMask hides token as "[token]", each value of env as "[env.NAME]", and the credentials in addr.
func NewMask(token string, env map[string]string, addr string) Mask {
	m := Mask{given: &index{}, data: &index{}}
	if token != "" { // anywhere, however short it is
		m.given.addSpellings(credential{"token", token})
	}
	var found credentials
	for _, name := range slices.Sorted(maps.Keys(env)) {
		found.add("env."+name, env[name])
	}
	if !strings.Contains(addr, "://") {
		addr = "//" + addr
	}
	if u, err := url.Parse(strings.TrimSpace(addr)); err == nil {
		found.addURL(u)
	}
	m.given.add(found...)
	return m
}

// AddField hides a value of imported data as "[name]", for the rest of the run.
func (m Mask) AddField(name, value string) {
	if m.data != nil {
		var found credentials
		found.add(name, value)
		m.data.add(found...)
	}
}

// ForSession returns a mask that also learns from AddRequest and AddCookies. What it learns goes away with it.
func (m Mask) ForSession() Mask {
	m.session = &recent{}
	return m
}

// AddRequest hides the credentials of a request, in a mask from ForSession.
func (m Mask) AddRequest(u *url.URL, header http.Header) {
	var found credentials
	found.addURL(u)
	found.addHeader(header)
	m.session.add(found)
}

// AddCookies hides the cookies that a response sets, in a mask from ForSession.
func (m Mask) AddCookies(response http.Header) {
	var found credentials
	for _, line := range response.Values("Set-Cookie") {
		pair, _, _ := strings.Cut(line, ";")
		found.addCookie(pair)
	}
	m.session.add(found)
}

// Given returns a mask of only what NewMask got. It changes a text in the same way for every bot, all through a run.
func (m Mask) Given() Mask { return Mask{given: m.given} }
