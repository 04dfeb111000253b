package bundle

import (
	"encoding/json"
	"net/url"
	"path/filepath"
	"strings"
)

// goja rewrites a source's name as a URL relative to the bundle, unless it has a scheme.
const fileScheme = "file:"

// nameSources makes a source map name its files as the user does.
func (b *builder) nameSources(sourceMap []byte) ([]byte, error) {
	var parsed struct {
		Version  int      `json:"version"`
		Sources  []string `json:"sources"`
		Names    []string `json:"names"`
		Mappings string   `json:"mappings"`
	}
	if err := json.Unmarshal(sourceMap, &parsed); err != nil {
		return nil, err
	}
	if parsed.Mappings == "" {
		return nil, nil
	}
	for i, source := range parsed.Sources {
		if unescaped, err := url.PathUnescape(source); err == nil {
			source = unescaped // esbuild writes URLs
		}
		parsed.Sources[i] = fileScheme + (&url.URL{Path: filepath.ToSlash(b.shown(source))}).EscapedPath()
	}
	return json.Marshal(parsed)
}

// SourceFile returns the path of the file that a source map's entry stands for.
func SourceFile(source string) (path string, ok bool) {
	escaped, ok := strings.CutPrefix(source, fileScheme)
	path, err := url.PathUnescape(escaped)
	return filepath.FromSlash(path), ok && err == nil
}
