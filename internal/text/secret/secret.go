// Package secret keeps the token, the values of --env and the passwords in addresses and accounts out of what arena writes.
package secret

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// minValueBytes spares values such as "1" and "eu", which would be found in every message.
const minValueBytes = 4

// Mask replaces secrets by their names. Its copies share them, and the zero value has none and takes none.
type Mask struct {
	secrets   *secrets
	givenOnly bool
}

// secrets can grow during a run, which a strings.Replacer cannot.
type secrets struct {
	mu      sync.RWMutex
	labels  map[string]label // by spelling
	lengths [256][]int       // of the spellings that begin with each byte, in order
}

type label struct {
	text  string
	given bool // to NewMask
}

// NewMask hides token as "[token]", and each value of env as "[env.NAME]".
func NewMask(token string, env map[string]string) Mask {
	s := &secrets{labels: map[string]label{}}
	if token != "" {
		s.add(token, label{"[token]", true})
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if len(env[name]) >= minValueBytes {
			s.add(env[name], label{"[env." + name + "]", true})
		}
	}
	return Mask{secrets: s}
}

// Add hides value as "[name]" from now on.
func (m Mask) Add(name, value string) {
	if m.secrets != nil && len(value) >= minValueBytes {
		m.secrets.add(value, label{text: "[" + name + "]"})
	}
}

// Given returns a mask that ignores Add. It changes a text in the same way all through a run, and on every worker.
func (m Mask) Given() Mask { return Mask{secrets: m.secrets, givenOnly: true} }

func (s *secrets) add(value string, l label) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, known := s.labels[value]; known {
		return
	}
	for _, spelling := range spellings(value) {
		if _, known := s.labels[spelling]; !known {
			s.labels[spelling] = l
		}
		lengths := &s.lengths[spelling[0]]
		if i, found := slices.BinarySearch(*lengths, len(spelling)); !found {
			*lengths = slices.Insert(*lengths, i, len(spelling))
		}
	}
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
	if m.secrets == nil {
		return text
	}
	m.secrets.mu.RLock()
	defer m.secrets.mu.RUnlock()
	var hidden strings.Builder
	for text != "" {
		replacement, length := m.replaceStart(text)
		hidden.WriteString(replacement)
		text = text[length:]
	}
	return hidden.String()
}

// replaceStart returns what stands for the first bytes of text. The longest secret wins, since one may begin with another.
func (m Mask) replaceStart(text string) (replacement string, length int) {
	for _, length := range slices.Backward(m.secrets.lengths[text[0]]) {
		if length > len(text) {
			continue
		}
		if l, found := m.secrets.labels[text[:length]]; found && (l.given || !m.givenOnly) {
			return l.text, length
		}
	}
	return text[:1], 1
}
