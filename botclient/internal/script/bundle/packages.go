package bundle

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// maxLoadedMiB bounds the packages' files that a build reads. esbuild takes about 15 bytes of memory for each byte,
// and minecraft-protocol brings 500 MB. This is well above maxCodeMiB, because unused code is dropped.
const maxLoadedMiB = 48

var errPackagesTooLarge = fmt.Errorf("brings in over %d MiB of files, which is arena's limit", maxLoadedMiB)

// packageGraph records what imports each npm package, so that an error deep inside one can name the user's own import.
// esbuild resolves and loads files on several goroutines.
type packageGraph struct {
	mu        sync.Mutex
	importers map[string][]importer // by the name of the package that they import
	loaded    map[string]int64      // bytes, by package
	total     int64
}

// importer is an import in one of the user's own files, or else a package.
type importer struct {
	file, path  string
	packageName string
}

func newPackageGraph() *packageGraph {
	return &packageGraph{importers: map[string][]importer{}, loaded: map[string]int64{}}
}

// packageOf returns the name of the package that a file is in, or "" for one of the user's own.
func packageOf(file string) string {
	const folder = "/node_modules/"
	file = "/" + filepath.ToSlash(file)
	if i := strings.LastIndex(file, folder); i >= 0 {
		return packageNamed(file[i+len(folder):])
	}
	return ""
}

// packageNamed returns the package of a path such as "ws/lib/a.js" or "@scope/name/a.js".
func packageNamed(importPath string) string {
	name, rest, _ := strings.Cut(importPath, "/")
	if strings.HasPrefix(name, "@") {
		inScope, _, _ := strings.Cut(rest, "/")
		return name + "/" + inScope
	}
	return name
}

func (g *packageGraph) noteImport(file, importPath string) {
	from, name := importer{packageName: packageOf(file)}, packageNamed(importPath)
	if strings.HasPrefix(importPath, ".") {
		name = packageOf(path.Join(filepath.ToSlash(file), "..", importPath))
	}
	if from.packageName == "" {
		from = importer{file: file, path: importPath}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if name != from.packageName && !slices.Contains(g.importers[name], from) {
		g.importers[name] = append(g.importers[name], from)
	}
}

// admit counts a package's file that is about to be read, and fails once the limit is passed.
func (g *packageGraph) admit(file string) error {
	info, err := os.Stat(file)
	if err != nil {
		return nil // esbuild reports it, unless it has stubbed the file for browsers
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.loaded[packageOf(file)] += info.Size()
	g.total += info.Size()
	if g.total > maxLoadedMiB<<20 {
		return errPackagesTooLarge
	}
	return nil
}

// largest returns the package with the most bytes among the files that the build asked for.
func (g *packageGraph) largest() (largest string) {
	for name, size := range g.loaded {
		if size > g.loaded[largest] {
			largest = name
		}
	}
	return largest
}

// ownImport returns the user's import that leads to a package by the fewest steps.
func (g *packageGraph) ownImport(name string) (own importer, found bool) {
	for queue, i := []string{name}, 0; i < len(queue); i++ {
		for _, from := range g.importers[queue[i]] {
			if from.packageName == "" {
				return from, true
			}
			if !slices.Contains(queue, from.packageName) {
				queue = append(queue, from.packageName)
			}
		}
	}
	return importer{}, false
}
