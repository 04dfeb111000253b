package script

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/dop251/goja"
	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/text/encoding/unicode"

	"github.com/arena/arena/internal/text/secret"
)

// The functions here serve web/url.js. net/url follows RFC 3986, and browsers do not.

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
