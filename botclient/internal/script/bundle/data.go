package bundle

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/arena/arena/botclient/internal/script/lazy"
	"github.com/arena/arena/botclient/internal/script/scan"
	"github.com/arena/arena/botclient/internal/script/table"
	"github.com/arena/arena/internal/text/textfile"
)

const (
	maxDataMiB = 64 // of all the data files of a script
	// maxNamedExports bounds the keys of a JSON object that can be imported by name.
	maxNamedExports = 1000

	importedData = "data"
	requiredData = "required-data"
)

// arenaModule is the code of "arena". It and the modules of data files get their values from the host object.
const arenaModule = "export const msgpack = __arena.msgpack, inflate = __arena.inflate;"

// Data is an imported file that is no code. It stays out of the bundle's code, so that runtimes can share it. One field is set.
type Data struct {
	JSON        string
	Table       *table.Table
	Descriptors []byte // of a .proto file and its imports, as a FileDescriptorSet
}

func (d Data) size() int {
	if d.Table != nil {
		return len(d.Table.Cells) + 4*len(d.Table.Ends)
	}
	return len(d.JSON) + len(d.Descriptors)
}

// dataFiles collects a build's data. esbuild loads files on several goroutines.
type dataFiles struct {
	mu     sync.Mutex
	byName map[string]Data
	size   int
	protos []string // the paths of the .proto files, which are compiled once all are known
}

func (f *dataFiles) add(name string, data Data) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if _, known := f.byName[name]; !known {
		f.byName[name] = data
		f.size += data.size()
	}
	if f.size > maxDataMiB<<20 {
		return fmt.Errorf("with %s, the script's data is over the limit of %d MiB: import only what the bots need", name, maxDataMiB)
	}
	return nil
}

func (f *dataFiles) addProto(path string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.protos = append(f.protos, path)
}

// resolving marks the question that the data plugin itself puts to esbuild.
type resolving struct{}

func (b *builder) dataPlugin() api.Plugin {
	return api.Plugin{Name: "data", Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: "^arena$"}, func(api.OnResolveArgs) (api.OnResolveResult, error) {
			return api.OnResolveResult{Path: "arena", Namespace: "arena"}, nil
		})
		build.OnLoad(api.OnLoadOptions{Filter: ".", Namespace: "arena"}, func(api.OnLoadArgs) (api.OnLoadResult, error) {
			return api.OnLoadResult{Contents: new(arenaModule)}, nil
		})
		const dataPaths = `(?i)\.(csv|tsv|json|proto)$`
		build.OnResolve(api.OnResolveOptions{Filter: dataPaths}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			return resolveData(build, args), nil
		})
		build.OnLoad(api.OnLoadOptions{Filter: ".", Namespace: importedData}, b.loadData)
		build.OnLoad(api.OnLoadOptions{Filter: ".", Namespace: requiredData}, b.loadData)
	}}
}

// resolveData leaves to esbuild what it cannot find, which it then reports, and a package's own JSON.
func resolveData(build api.PluginBuild, args api.OnResolveArgs) api.OnResolveResult {
	if args.PluginData == (resolving{}) || args.Kind == api.ResolveEntryPoint {
		return api.OnResolveResult{}
	}
	found := build.Resolve(args.Path, api.ResolveOptions{
		Importer: args.Importer, ResolveDir: args.ResolveDir, Kind: args.Kind, PluginData: resolving{},
	})
	isData := hasExtension(found.Path, ".csv", ".tsv", ".proto") || (hasExtension(found.Path, ".json") && !InPackage(found.Path))
	switch {
	case len(found.Errors) > 0 || !isData:
		return api.OnResolveResult{}
	case args.Kind == api.ResolveJSRequireCall:
		return api.OnResolveResult{Path: found.Path, Namespace: requiredData}
	default:
		return api.OnResolveResult{Path: found.Path, Namespace: importedData}
	}
}

func (b *builder) loadData(args api.OnLoadArgs) (api.OnLoadResult, error) {
	name := b.shown(args.Path)
	var keys []string
	if hasExtension(args.Path, ".proto") {
		b.data.addProto(args.Path)
	} else {
		data, dataKeys, err := readData(args.Path, name)
		if err == nil {
			err = b.data.add(name, data)
		}
		if err != nil {
			return api.OnLoadResult{}, err
		}
		keys = dataKeys
	}
	value := "__arena.data(" + quote(name) + ")"
	if args.Namespace == requiredData {
		return api.OnLoadResult{Contents: new("module.exports = " + value)}, nil
	}
	return api.OnLoadResult{Contents: new(exportAll(value, keys))}, nil
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string cannot fail
	return string(quoted)
}

var identifier = regexp.MustCompile(`^[\pL_$][\pL\d_$]*$`)

// exportAll exports a value as the default, and its keys by name, as bundlers do. esbuild drops those that go unused.
func exportAll(value string, keys []string) string {
	var code strings.Builder
	fmt.Fprintf(&code, "const value = %s; export default value; const field = (key) => value[key];", value)
	keys = slices.DeleteFunc(keys, func(key string) bool { return key == "default" || !identifier.MatchString(key) })
	keys = keys[:min(len(keys), maxNamedExports)]
	slices.Sort(keys)
	for i, key := range slices.Compact(keys) {
		fmt.Fprintf(&code, "const field%d = /* @__PURE__ */ field(%s); export { field%[1]d as %[2]s };", i, quote(key))
	}
	return code.String()
}

// readData also returns the keys of a JSON object.
func readData(path, name string) (data Data, keys []string, err error) {
	text, err := textfile.Read(path, maxDataMiB)
	if err != nil {
		return data, nil, err
	}
	if !hasExtension(path, ".json") {
		data.Table, err = table.Parse(name, text)
		return data, nil, err
	}
	document, ok := lazy.ScanJSON(text)
	if !ok || !utf8.ValidString(text) {
		return data, nil, explainJSON(name, text)
	}
	return Data{JSON: text}, document.Keys(), nil
}

func explainJSON(name, text string) error {
	if checkText(name, text) != nil {
		return fmt.Errorf("%s is neither UTF-8 nor marked as UTF-16: save it as UTF-8", name)
	}
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage)))
	if !ok {
		return fmt.Errorf("%s is nested over the limit of %d deep", name, scan.MaxDepth)
	}
	line := 1 + strings.Count(text[:max(0, syntax.Offset-1)], "\n")
	return fmt.Errorf("%s:%d: %w: JSON has double quotes, no comments and no trailing commas", name, line, syntax)
}
