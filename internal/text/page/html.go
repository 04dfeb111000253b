package page

import (
	"embed"
	"html/template"
	"io"
	"sync"

	"github.com/arena/arena/internal/text/display"
)

//go:embed assets
var assets embed.FS

var layout = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page.html").Funcs(template.FuncMap{
		"text":   display.Printable,
		"asset":  asset[string],
		"style":  asset[template.CSS],
		"script": asset[template.JS],
	}).ParseFS(assets, "assets/page.html"))
})

func asset[T ~string](name string) (T, error) {
	content, err := assets.ReadFile("assets/" + name)
	return T(content), err
}

// WriteHTML writes the page as one file that fetches nothing.
func (p Page) WriteHTML(w io.Writer) error { return layout().Execute(w, p) }
