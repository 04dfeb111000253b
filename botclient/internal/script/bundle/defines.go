package bundle

import "strings"

// defines are the expressions that a bundle replaces. window itself stays undefined, or libraries would look for a page.
func defines() map[string]string {
	replaced := map[string]string{"process.env.NODE_ENV": `"production"`, "global": "globalThis", "import.meta.env": "__arena.env"}
	for name := range strings.FieldsSeq(`setTimeout setInterval clearTimeout clearInterval queueMicrotask WebSocket fetch
		XMLHttpRequest URL URLSearchParams AbortController TextEncoder TextDecoder crypto performance console atob btoa
		structuredClone FormData Blob File`) {
		replaced["window."+name] = "globalThis." + name
	}
	return replaced
}
