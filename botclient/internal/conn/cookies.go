package conn

import (
	"cmp"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
)

// These are the bounds of a browser's jar for one site. Cookies past them are ignored.
const (
	maxCookies     = 180
	maxCookieBytes = 4096
)

// jar holds a session's cookies, for HTTP and WebSocket alike. Its zero value is empty.
type jar struct {
	cookies *cookiejar.Jar
	names   map[string]struct{} // of those that are set
}

// parseCookie reads the value of a Set-Cookie by RFC 6265, section 5.2, and returns nil for one to ignore.
// net/http gets only the attributes, because it drops or rewrites a name or value such as user[id] or {"id":7}.
func parseCookie(line string) *http.Cookie {
	pair, attributes, _ := strings.Cut(line, ";")
	name, value, hasValue := strings.Cut(pair, "=")
	name, value = strings.Trim(name, " \t"), strings.Trim(value, " \t")
	cookie, err := http.ParseSetCookie("name=;" + attributes)
	if err != nil || !hasValue || name == "" {
		return nil
	}
	cookie.Name, cookie.Value = name, value
	if cookie.Expires.IsZero() {
		cookie.Expires, _ = http.ParseTime(cookie.RawExpires) // it knows HTTP's older dates too
	}
	return cookie
}

// store takes the values of a response's Set-Cookie.
func (j *jar) store(u *url.URL, lines []string) {
	for _, line := range lines {
		cookie := parseCookie(line)
		if cookie == nil {
			continue
		}
		if j.cookies == nil {
			j.cookies, _ = cookiejar.New(nil) // never fails
			j.names = map[string]struct{}{}
		}
		_, known := j.names[cookie.Name]
		if len(cookie.Name)+len(cookie.Value) > maxCookieBytes || (!known && len(j.names) == maxCookies) {
			continue
		}
		j.names[cookie.Name] = struct{}{}
		if cookie.MaxAge < 0 {
			delete(j.names, cookie.Name)
		}
		j.cookies.SetCookies(asHTTP(u), []*http.Cookie{cookie})
	}
}

// addTo returns header with the cookies for a URL, unless it has a Cookie of its own.
func (j *jar) addTo(header http.Header, u *url.URL) http.Header {
	if _, own := header["Cookie"]; own || j.cookies == nil {
		return header
	}
	var pairs []string
	for _, cookie := range j.cookies.Cookies(asHTTP(u)) {
		pairs = append(pairs, cookie.Name+"="+cookie.Value)
	}
	if len(pairs) == 0 {
		return header
	}
	withCookies := http.Header{"Cookie": {strings.Join(pairs, "; ")}}
	maps.Copy(withCookies, header)
	return withCookies
}

// asHTTP is a URL as cookiejar needs it. A cookie's Path is matched against the path as it is sent.
func asHTTP(u *url.URL) *url.URL {
	return &url.URL{Scheme: strings.Replace(u.Scheme, "ws", "http", 1), Host: u.Host, Path: cmp.Or(u.RawPath, u.Path)}
}
