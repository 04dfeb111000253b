package page

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/arena/arena/internal/text/display"
)

var signs = map[Tone]string{Good: "✅ ", Bad: "❌ ", Unsure: "⚠️ "}

// WriteMarkdown writes the page in GitHub's flavour of Markdown.
func (p Page) WriteMarkdown(w io.Writer) error {
	var out bytes.Buffer
	fmt.Fprintf(&out, "## %s%s\n\n", signs[p.Tone], escape(p.Heading()))
	for i, paragraph := range each(p.Reasons, escape) {
		if i == 0 {
			paragraph = "**" + paragraph + "**"
		}
		fmt.Fprintf(&out, "%s\n\n", paragraph)
	}
	if len(p.Points) > 0 {
		fmt.Fprintf(&out, "- %s\n\n", strings.Join(each(p.Points, escape), "\n- "))
	}
	for _, note := range p.Notes {
		fmt.Fprintf(&out, "%s\n\n", escape(note))
	}
	fmt.Fprintf(&out, "%s\n\n", escape(p.Subject))
	for _, s := range p.Sections {
		if err := s.writeMarkdown(&out); err != nil {
			return err
		}
	}
	_, err := out.WriteTo(w)
	return err
}

func (s Section) writeMarkdown(out *bytes.Buffer) error {
	if !s.hasText() {
		return nil
	}
	if s.Detail {
		fmt.Fprintf(out, "<details><summary>%s</summary>\n\n", escape(s.Title))
		defer out.WriteString("</details>\n\n")
	} else {
		fmt.Fprintf(out, "### %s\n\n", escape(s.Title))
	}
	if len(s.Table.Rows) > 0 {
		if err := s.Table.writeMarkdown(out); err != nil {
			return err
		}
		fmt.Fprintln(out)
	}
	if s.Text != "" {
		fmt.Fprintf(out, "%s\n\n", escape(s.Text))
	}
	if len(s.Lines) > 0 {
		// An indented block has no fence that its own text could close.
		fmt.Fprintf(out, "    %s\n\n", strings.Join(each(s.Lines, display.Printable), "\n    "))
	}
	return nil
}

// markup matches what could start a tag, link, mention, emoji, formula, list or
// emphasis, or end a cell. An underscore within a word does none of these.
var markup = regexp.MustCompile("[\\\\`*\\[\\]|~&#$@]|<[^= ]|<$|\\b_+|_+\\b|:[/a-z+-]|www\\.|^[-+] |^>|^[0-9]+[.)] ")

func escape(text string) string {
	return markup.ReplaceAllStringFunc(strings.TrimSpace(display.Printable(text)), func(match string) string {
		var out strings.Builder
		for _, r := range match {
			if strings.ContainsRune("\\`*[]|~&#$@<>_:/.)+-!?", r) {
				out.WriteByte('\\')
			}
			out.WriteRune(r)
		}
		return out.String()
	})
}
