// Package bundle turns a script and what it imports into one value that runs without any file.
package bundle

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"
	"github.com/evanw/esbuild/pkg/api"

	"github.com/arena/arena/internal/text/display"
)

const maxCodeMiB = 16

// Bundle is a script with all that it imports. It is what workers get.
type Bundle struct {
	File, Source string // the script as it was given

	// Code is empty for plain JavaScript, whose Source runs as it is. Otherwise it is a function
	// expression. Calling that with the host object runs the script, makes its hooks globals, and returns its default export.
	Code      string
	SourceMap []byte // of Code; see [SourceFile]

	Data map[string]Data // by the name that Code asks the host object's data function for
}

// Size is the bytes that b holds.
func (b *Bundle) Size() int {
	size := len(b.Source) + len(b.Code) + len(b.SourceMap)
	for _, data := range b.Data {
		size += data.size()
	}
	return size
}

var moduleKeyword = regexp.MustCompile(`\b(import|export)\b`)

// Build bundles source, which stands in file. Its imports are read from the disk. hooks names the functions that arena calls.
func Build(file, source string, hooks []string) (*Bundle, error) {
	if source == "" {
		return nil, fmt.Errorf("%s is empty: a script needs a function such as onStart or onState", file)
	}
	if err := checkText(file, source); err != nil {
		return nil, err
	}
	if !isModule(file, source) {
		return &Bundle{File: file, Source: source}, nil
	}
	b, err := newBuilder(file, hooks)
	if err != nil {
		return nil, err
	}
	result := b.build(source + captureTopLevel(hooks))
	if len(result.Errors) > 0 {
		// A statement that the script leaves open would be reported in the lines added to it.
		if slices.ContainsFunc(result.Errors, b.isInScript) {
			if bare := b.build(source); len(bare.Errors) > 0 {
				result = bare
			}
		}
		return nil, b.explain(result.Errors)
	}
	if err := b.compileProtos(); err != nil {
		return nil, errors.New(display.Printable(err.Error()))
	}
	return b.collect(source, result)
}

func checkText(file, text string) error {
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return fmt.Errorf("%s is neither UTF-8 nor marked as UTF-16: save the script as UTF-8", file)
	}
	return nil
}

func hasExtension(file string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(file)))
}

// isModule reports whether a script needs bundling. goja takes neither import nor export, so what it can parse has none.
func isModule(file, source string) bool {
	if hasExtension(file, ".ts", ".mts", ".cts", ".tsx", ".cjs") {
		return true
	}
	if !moduleKeyword.MatchString(source) {
		return false
	}
	_, err := goja.Parse(file, source, parser.WithDisableSourceMaps)
	return err != nil
}

// captureTopLevel is code for the end of the script, the one place from which unexported hooks can be seen.
func captureTopLevel(hooks []string) string {
	var code strings.Builder
	code.WriteString("\n;")
	for _, name := range hooks {
		fmt.Fprintf(&code, "if (typeof %s !== 'undefined') globalThis.%[1]s = %[1]s;", name)
	}
	return code.String()
}

// captureExports is code for the end of the bundle, which returns the default export. The hooks may also be that one's properties.
func captureExports(hooks []string) string {
	var code strings.Builder
	for _, name := range hooks {
		fmt.Fprintf(&code, "globalThis.%s = __exports?.%[1]s ?? __exports?.default?.%[1]s ?? globalThis.%[1]s;", name)
	}
	return code.String() + "return __exports?.default;"
}

// builder holds what one script's build needs.
type builder struct {
	file     string // as the user named it
	entry    string // absolute, and without symbolic links
	onDisk   bool
	hooks    []string
	data     dataFiles
	packages *packageGraph
}

func newBuilder(file string, hooks []string) (*builder, error) {
	entry, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	b := &builder{file: file, entry: entry, hooks: hooks, data: dataFiles{byName: map[string]Data{}}}
	if isFile(entry) {
		b.onDisk = true
		b.entry, err = filepath.EvalSymlinks(entry)
		return b, err
	}
	return b, nil
}

func (b *builder) build(source string) api.BuildResult {
	b.packages = newPackageGraph()
	return api.Build(api.BuildOptions{
		EntryPoints:   []string{b.entry},
		AbsWorkingDir: filepath.Dir(b.entry),
		Outfile:       "arena-bundle.js", // never written
		Bundle:        true,
		Platform:      api.PlatformBrowser,
		Define:        defines(),
		Plugins:       []api.Plugin{b.scriptPlugin(source), b.dataPlugin()},

		Target: api.ES2022,
		// goja lacks these. A regular expression that it lacks then fails where it is used, and not the whole bundle.
		Supported: map[string]bool{
			"async-generator": false, "for-await": false, "dynamic-import": false, "import-meta": false,
			"regexp-match-indices": false, "regexp-unicode-property-escapes": false, "hashbang": false,
		},

		Format:         api.FormatIIFE,
		GlobalName:     "__exports",
		Banner:         map[string]string{"js": "(function (__arena) {"},
		Footer:         map[string]string{"js": captureExports(b.hooks) + "})"},
		LegalComments:  api.LegalCommentsNone,
		Sourcemap:      api.SourceMapExternal,
		SourcesContent: api.SourcesContentExclude,
		LogLevel:       api.LogLevelSilent,
	})
}

func (b *builder) collect(source string, result api.BuildResult) (*Bundle, error) {
	bundle := &Bundle{File: b.file, Source: source, Data: b.data.byName}
	for _, output := range result.OutputFiles {
		switch {
		case strings.HasSuffix(output.Path, ".js"):
			bundle.Code = string(output.Contents)
		case strings.HasSuffix(output.Path, ".js.map"):
			bundle.SourceMap = output.Contents
		}
	}
	if len(bundle.Code) > maxCodeMiB<<20 {
		return nil, fmt.Errorf("%s and its imports are over the limit of %d MiB of code: import only what a bot needs", b.file, maxCodeMiB)
	}
	// A hashbang is a comment only on a file's first line, and esbuild keeps it there.
	if rest, found := strings.CutPrefix(bundle.Code, "#!"); found {
		bundle.Code = "//" + rest
	}
	var err error
	bundle.SourceMap, err = b.nameSources(bundle.SourceMap)
	return bundle, err
}

// shown is a path as the user would write it, given one that is absolute or relative to the script's folder.
func (b *builder) shown(path string) string {
	path = filepath.FromSlash(path)
	if relative, err := filepath.Rel(filepath.Dir(b.entry), path); err == nil {
		path = relative
	}
	switch {
	case path == filepath.Base(b.entry):
		return b.file
	case filepath.IsAbs(path):
		return path
	default:
		return filepath.Join(filepath.Dir(b.file), path)
	}
}
