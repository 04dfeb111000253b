// Package secret keeps the token, the values of --env and the passwords in addresses out of what arena writes.
package secret

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// minValueBytes spares values such as "1" and "eu", which would be found in every message.
const minValueBytes = 4

// Mask replaces secrets by their names. The zero value has none.
type Mask struct{ replacer *strings.Replacer }

// NewMask hides token as "[token]", and each value of env as "[env.NAME]".
func NewMask(token string, env map[string]string) Mask {
	labels := map[string]string{}
	add := func(value, label string) {
		for _, spelling := range spellings(value) {
			labels[spelling] = label
		}
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if len(env[name]) >= minValueBytes {
			add(env[name], "[env."+name+"]")
		}
	}
	if token != "" {
		add(token, "[token]")
	}
	if len(labels) == 0 {
		return Mask{}
	}
	// The first that matches wins, and one secret may begin with another.
	longestFirst := func(a, b string) int { return cmp.Compare(len(b), len(a)) }
	var pairs []string
	for _, spelling := range slices.SortedFunc(maps.Keys(labels), longestFirst) {
		pairs = append(pairs, spelling, labels[spelling])
	}
	return Mask{strings.NewReplacer(pairs...)}
}

// uriComponent turns Go's escaping of a query into that of JavaScript's encodeURIComponent.
var uriComponent = strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")

// spellings are the ways in which a value turns up: as it is, quoted, in a URL, and in a trace's hex.
func spellings(value string) []string {
	unquote := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	inJSON, _ := json.Marshal(value) // a string cannot fail
	query := url.QueryEscape(value)
	return []string{
		value, unquote(strconv.Quote(value)), unquote(string(inJSON)),
		query, uriComponent.Replace(query), url.PathEscape(value), fmt.Sprintf("% x", value),
	}
}

// Hide returns text without the secrets. Call it before cutting text short, which could cut a secret in two.
func (m Mask) Hide(text string) string {
	if m.replacer == nil {
		return text
	}
	return m.replacer.Replace(text)
}
