package page

import (
	"embed"
	"html/template"
	"io"
	"regexp"
	"sync"

	"github.com/arena/arena/internal/text/display"
)

//go:embed assets
var assets embed.FS

var layout = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page.html").Funcs(template.FuncMap{
		"text":   display.Printable,
		"long":   longWord.MatchString,
		"asset":  asset[string],
		"style":  asset[template.CSS],
		"script": asset[template.JS],
	}).ParseFS(assets, "assets/page.html"))
})

// longWord matches what is too long to keep whole in a table's cell, such as a room's id.
var longWord = regexp.MustCompile(`\S{25}`)

func asset[T ~string](name string) (T, error) {
	content, err := assets.ReadFile("assets/" + name)
	return T(content), err
}

// WriteHTML writes the page as one file that fetches nothing.
func (p Page) WriteHTML(w io.Writer) error { return layout().Execute(w, p) }
