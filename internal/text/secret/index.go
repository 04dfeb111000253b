package secret

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// index finds credentials in a text, however they are spelled. It can grow during a run, which a strings.Replacer cannot.
type index struct {
	mu      sync.RWMutex
	names   map[string]string // by spelling
	lengths map[byte][]int    // of the spellings that begin with each byte, in order
	short   map[string]string // the names of the short credentials, by value
	longest int
}

func (x *index) add(all ...credential) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, c := range all {
		if !c.isShort() {
			x.addSpellings(c)
			continue
		}
		if x.short == nil {
			x.short = map[string]string{}
		}
		x.short[c.value] = cmp.Or(x.short[c.value], c.name)
		x.longest = max(x.longest, shortBytes) // the byte after it shows whether it is a whole word
	}
}

// addSpellings has a credential found anywhere, also inside a word. The caller holds mu, or is the only one with x.
func (x *index) addSpellings(c credential) {
	if x.names == nil {
		x.names, x.lengths = map[string]string{}, map[byte][]int{}
	}
	if _, known := x.names[c.value]; known {
		return
	}
	for _, spelling := range spellings(c.value) {
		if _, known := x.names[spelling]; !known {
			x.names[spelling] = c.name
		}
		if i, found := slices.BinarySearch(x.lengths[spelling[0]], len(spelling)); !found {
			x.lengths[spelling[0]] = slices.Insert(x.lengths[spelling[0]], i, len(spelling))
		}
		x.longest = max(x.longest, len(spelling))
	}
}

// longestAt returns the longest credential that begins at an offset of text, or a length of 0. The caller holds mu.
func (x *index) longestAt(text string, at int) (name string, length int) {
	rest := text[at:]
	for _, length := range slices.Backward(x.lengths[rest[0]]) {
		if length > len(rest) {
			continue
		}
		if name, found := x.names[rest[:length]]; found {
			return name, length
		}
	}
	if len(x.short) == 0 || isWordByte(text, at-1) {
		return "", 0
	}
	for length := min(shortBytes-1, len(rest)); length > 0; length-- {
		if name, found := x.short[rest[:length]]; found && !isWordByte(rest, length) && announcesSecret(text[:at]) {
			return name, length
		}
	}
	return "", 0
}

func isWordByte(text string, at int) bool {
	return at >= 0 && at < len(text) && (text[at] >= utf8.RuneSelf || unicode.IsLetter(rune(text[at])) || unicode.IsDigit(rune(text[at])))
}

var (
	lastWord     = regexp.MustCompile(`(\w+)\W*$`)
	lastWordWith = regexp.MustCompile(`(\w+) (?:is|was|for \S+)\W*$`)
)

// announcesSecret reports whether text ends by naming a secret, as in `"pin": `, "the PIN is " or "wrong password for ann: ".
func announcesSecret(text string) bool {
	const lastBytes = 64
	return slices.ContainsFunc([]*regexp.Regexp{lastWord, lastWordWith}, func(form *regexp.Regexp) bool {
		match := form.FindStringSubmatch(text[max(0, len(text)-lastBytes):])
		return match != nil && IsSecretField(match[1])
	})
}

// uriComponent turns Go's escaping of a query into that of JavaScript's encodeURIComponent.
var uriComponent = strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")

// spellings are the ways in which a value turns up: as it is, quoted, in JSON (PHP escapes a slash), in a URL, in an error page,
// in a trace's hex, and line by line, as when a process prints a private key.
func spellings(value string) []string {
	unquote := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	inJSON, _ := json.Marshal(value) // a string cannot fail
	inGo, query := unquote(strconv.Quote(value)), url.QueryEscape(value)
	all := []string{
		value, inGo, unquote(string(inJSON)), strings.ReplaceAll(inGo, "/", `\/`), query, uriComponent.Replace(query), url.PathEscape(value),
		html.EscapeString(value), strings.ReplaceAll(html.EscapeString(value), "&#34;", "&quot;"), fmt.Sprintf("% x", value),
	}
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); isDistinctive(line) {
			all = append(all, line)
		}
	}
	return all
}

// maxRecent bounds the credentials of one session. A client that polls puts a new query value into each request.
const maxRecent = 256

// recent holds the credentials of one session: its first ones, which are those of its login, and its latest.
// Most sessions never mask any text, so the index is made only when one does.
type recent struct {
	mu      sync.Mutex
	all     credentials
	indexed *index // nil until it is needed again
}

func (r *recent) add(found credentials) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range found {
		if slices.Contains(r.all, c) {
			continue
		}
		if len(r.all) == maxRecent {
			r.all = slices.Delete(r.all, maxRecent/2, maxRecent/2+1)
		}
		r.all, r.indexed = append(r.all, c), nil
	}
}

func (r *recent) index() *index {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.indexed == nil && len(r.all) > 0 {
		r.indexed = &index{}
		r.indexed.add(r.all...)
	}
	return r.indexed
}
