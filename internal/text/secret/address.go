package secret

import (
	"net/url"
	"regexp"
)

var (
	secretParts   = regexp.MustCompile(`[^/@?]*@|[?#].*`)
	allBeforeHost = regexp.MustCompile(`(://).*@`)
)

// Redacted returns an address without the parts that may hold a secret: user, password and query.
func Redacted(address string) string {
	if _, err := url.Parse(address); err != nil { // as when a password has a slash
		address = allBeforeHost.ReplaceAllString(address, "$1")
	}
	return secretParts.ReplaceAllString(address, "")
}
