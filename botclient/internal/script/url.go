package script

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/dop251/goja"
	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/text/encoding/unicode"

	"github.com/arena/arena/botclient/internal/conn"
	"github.com/arena/arena/internal/net/dial"
	"github.com/arena/arena/internal/text/secret"
)

// url reads the URL of a request or a connection, from a string or a URL object.
func (rt *Runtime) url(v goja.Value, what string, schemes ...string) *url.URL {
	if object, ok := v.(*goja.Object); ok && goja.IsString(object.Get("href")) {
		v = object.Get("href")
	}
	text := strings.TrimSpace(rt.text(v, what))
	u, err := dial.ParseWeb(text, nil)
	if err != nil || !dial.IsWeb(u.Scheme) {
		u, err = url.Parse(text)
		if err == nil && dial.IsWeb(u.Scheme) && u.Hostname() != "" {
			rt.throw("%s needs a valid host, and a port from 1 to 65535 if it has one, not %.100q", what, secret.Redacted(text))
		}
	}
	if err != nil || !slices.Contains(schemes, u.Scheme) || u.Hostname() == "" {
		rt.throw("%s must be %s:// and a host, not %.100q", what, strings.Join(schemes, ":// or "), secret.Redacted(text))
	}
	// "http://" + "ws://host" parses, as the host "ws", and the server would be blamed for that.
	if host := u.Hostname(); u.Port() == "" && strings.HasPrefix(u.Path, "//") && (dial.IsWeb(host) || conn.Lookup(host) != nil) {
		rt.throw("%s starts with two schemes, %s://%s://: if the second is from bot.addr, give --addr as host:port", what, u.Scheme, host)
	}
	return u
}

// The rest of this file serves web/url.js. net/url follows RFC 3986, and browsers do not.

var urlSetters = map[string]func(*whatwg.Url, string){
	"protocol": (*whatwg.Url).SetProtocol, "username": (*whatwg.Url).SetUsername, "password": (*whatwg.Url).SetPassword,
	"host": (*whatwg.Url).SetHost, "hostname": (*whatwg.Url).SetHostname, "port": (*whatwg.Url).SetPort,
	"pathname": (*whatwg.Url).SetPathname, "search": (*whatwg.Url).SetSearch, "hash": (*whatwg.Url).SetHash,
}

// parseURL returns a URL's parts, or null.
func (rt *Runtime) parseURL(text string, base goja.Value) goja.Value {
	parse := whatwg.Parse
	if !absent(base) {
		parse = func(text string) (*whatwg.Url, error) { return whatwg.ParseRef(base.String(), text) }
	}
	u, err := parse(text)
	if err != nil {
		return goja.Null()
	}
	return rt.urlParts(u)
}

// changeURL returns the parts of a URL after one has been set.
func (rt *Runtime) changeURL(href, part, value string) goja.Value {
	u, err := whatwg.Parse(href)
	if err != nil {
		rt.throwBadURL(href)
	}
	urlSetters[part](u, value)
	return rt.urlParts(u)
}

func (rt *Runtime) throwBadURL(text string) {
	rt.throw("Invalid URL %.100q: a bot has no page, so a URL needs its scheme and host, as in `http://${bot.addr}/login`",
		secret.Redacted(text))
}

func (rt *Runtime) urlParts(u *whatwg.Url) goja.Value {
	parts := rt.vm.NewObject()
	for name, value := range map[string]string{
		"href": u.Href(false), "protocol": u.Protocol(), "username": u.Username(), "password": u.Password(),
		"host": u.Host(), "hostname": u.Hostname(), "port": u.Port(), "pathname": u.Pathname(), "search": u.Search(), "hash": u.Hash(),
	} {
		set(parts, name, rt.vm.ToValue(value))
	}
	return parts
}

var (
	formEscapes = strings.NewReplacer("%2A", "*", "~", "%7E") // where browsers differ from net/url
	queryEscape = regexp.MustCompile(`\+|%[0-9A-Fa-f]{2}`)
)

func escapeQuery(text string) string { return formEscapes.Replace(url.QueryEscape(text)) }

// unescapeQuery leaves a stray % as it is.
func unescapeQuery(text string) string {
	text = queryEscape.ReplaceAllStringFunc(text, func(escape string) string {
		unescaped, _ := url.QueryUnescape(escape) // the pattern admits only what it takes
		return unescaped
	})
	text, _ = unicode.UTF8.NewDecoder().String(text) // it replaces bad bytes, and does not fail
	return text
}
