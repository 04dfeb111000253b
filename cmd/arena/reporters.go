package main

import (
	"embed"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/arena/arena/internal/text/suggest"
)

//go:embed reporters
var reporters embed.FS

// reporterFiles are by language.
var reporterFiles = map[string]string{"csharp": "Arena.cs", "gdscript": "arena.gd", "cpp": "arena.h", "node": "arena.cjs"}

func reporterLanguages() []string { return slices.Sorted(maps.Keys(reporterFiles)) }

// printReporter writes the file with which a team's own client reports to arena.
func printReporter(w io.Writer, language string) error {
	text, err := reporters.ReadFile("reporters/" + reporterFiles[language])
	if err != nil {
		return fmt.Errorf("there is no reporter for %.40q: %s", language, suggest.Among(language, reporterLanguages()))
	}
	_, err = w.Write(text)
	return err
}
