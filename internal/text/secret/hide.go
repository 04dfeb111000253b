package secret

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Hide returns a server's or a script's text without the secrets.
func (m Mask) Hide(text string) string { return m.Excerpt(text, len(text)) }

// Excerpt returns the first n bytes of text without the secrets, also the one that the cut would split.
// For that, text must go on for Longest more bytes, or to its real end.
func (m Mask) Excerpt(text string, n int) string {
	n = min(n, len(text))
	indexes := m.indexes()
	for _, x := range indexes {
		x.mu.RLock()
		defer x.mu.RUnlock()
	}
	var hidden strings.Builder
	for at := 0; at < n; {
		replacement, length := text[at:at+1], 0
		for _, x := range indexes { // the longest secret wins, since one may begin with another
			if name, found := x.longestAt(text, at); found > length {
				replacement, length = "["+name+"]", found
			}
		}
		hidden.WriteString(replacement)
		at += max(1, length)
	}
	return hidden.String()
}

// Longest is the most bytes that a secret can take in a text.
func (m Mask) Longest() (longest int) {
	for _, x := range m.indexes() {
		x.mu.RLock()
		longest = max(longest, x.longest)
		x.mu.RUnlock()
	}
	return longest
}

func (m Mask) indexes() []*index {
	return slices.DeleteFunc([]*index{m.given, m.data, m.session.index()}, func(x *index) bool { return x == nil })
}

var quoted = regexp.MustCompile(`"([^"\\]|\\.)*"`)

// HideQuoted is for an error that was worded where no mask is at hand, as in a library. It masks only what that quotes.
func (m Mask) HideQuoted(text string) string { return quoted.ReplaceAllStringFunc(text, m.Hide) }

// Sprintf is fmt.Sprintf for arena's own words around quoted text. It masks the strings that %q takes, before a precision cuts them.
func (m Mask) Sprintf(format string, args ...any) string {
	args = slices.Clone(args)
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = hiddenIfQuoted{m, text}
		}
	}
	return fmt.Sprintf(format, args...)
}

type hiddenIfQuoted struct {
	mask Mask
	text string
}

func (h hiddenIfQuoted) Format(f fmt.State, verb rune) {
	if verb == 'q' {
		h.text = h.mask.Hide(h.text)
	}
	fmt.Fprintf(f, fmt.FormatString(f, verb), h.text)
}
