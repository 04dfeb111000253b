// Package web serves the browser client: plain files, with no build step.
package web

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
)

// policy lets the page load its own files and reach its own server, and nothing else.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

//go:embed assets
var embedded embed.FS

// Server is what the page knows of its server before it connects.
type Server struct {
	Games      []string `json:"games"`
	NeedsToken bool     `json:"needsToken"`
}

// Handler serves the page at / and its files beside it. The page expects the game at "ws", next to itself.
func Handler(server Server) http.Handler {
	facts, _ := json.Marshal(server)
	assets, _ := fs.Sub(embedded, "assets") // fails only for a malformed name
	files := http.FileServerFS(assets)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-cache")
		switch r.URL.Path {
		case "/server.js":
			w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
			fmt.Fprintf(w, "export const { games, needsToken } = %s;\n", facts)
		case "/favicon.ico": // a browser asks for this on a page that names no icon, such as /healthz
			http.ServeFileFS(w, r, assets, "icon.svg")
		default:
			files.ServeHTTP(w, r)
		}
	})
}
