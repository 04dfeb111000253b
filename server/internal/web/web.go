// Package web serves the browser client: plain files, with no build step.
package web

import (
	"embed"
	"io/fs"
	"net/http"
)

// policy lets the page load its own files and reach its own server, and nothing else.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

//go:embed assets
var embedded embed.FS

// Handler serves the page at / and its files beside it. The page expects the game at "ws", next to itself.
func Handler() http.Handler {
	assets, _ := fs.Sub(embedded, "assets") // fails only for a malformed name
	files := http.FileServerFS(assets)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-cache")
		files.ServeHTTP(w, r)
	})
}
