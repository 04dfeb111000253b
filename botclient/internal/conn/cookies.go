package conn

import (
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

func (j *jar) store(u *url.URL, cookies []*http.Cookie) {
	for _, cookie := range cookies {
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
	request := http.Request{Header: http.Header{}}
	maps.Copy(request.Header, header)
	for _, cookie := range j.cookies.Cookies(asHTTP(u)) {
		request.AddCookie(cookie)
	}
	return request.Header
}

func asHTTP(u *url.URL) *url.URL {
	return &url.URL{Scheme: strings.Replace(u.Scheme, "ws", "http", 1), Host: u.Host, Path: u.Path}
}
