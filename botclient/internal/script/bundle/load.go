package bundle

import (
	"github.com/evanw/esbuild/pkg/api"

	"github.com/arena/arena/internal/text/textfile"
)

// scriptPlugin gives esbuild the script from memory, and the user's other files in whatever encoding they were saved.
func (b *builder) scriptPlugin(source string) api.Plugin {
	return api.Plugin{Name: "script", Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: "."}, b.resolve)
		build.OnLoad(api.OnLoadOptions{Filter: ".", Namespace: "file"}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
			if args.Path == b.entry {
				return api.OnLoadResult{Contents: &source, Loader: loaderFor(args.Path)}, nil
			}
			return b.loadCode(args.Path)
		})
	}}
}

// resolve only takes note of imports. It leaves a script that is on the disk to esbuild too, which then applies its tsconfig.json.
func (b *builder) resolve(args api.OnResolveArgs) (api.OnResolveResult, error) {
	if args.Kind != api.ResolveEntryPoint {
		b.packages.noteImport(args.Importer, args.Path)
	} else if !b.onDisk {
		return api.OnResolveResult{Path: b.entry}, nil
	}
	return api.OnResolveResult{}, nil
}

func (b *builder) loadCode(path string) (api.OnLoadResult, error) {
	if InPackage(path) {
		return api.OnLoadResult{}, b.packages.admit(path)
	}
	if !hasExtension(path, ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx") {
		return api.OnLoadResult{}, nil
	}
	text, err := textfile.Read(path, maxCodeMiB)
	if err == nil {
		err = checkText(b.shown(path), text)
	}
	return api.OnLoadResult{Contents: &text, Loader: loaderFor(path)}, err
}

// loaderFor takes the source in a scenario file for TypeScript, which JavaScript is too.
func loaderFor(path string) api.Loader {
	switch {
	case hasExtension(path, ".js", ".mjs", ".cjs"):
		return api.LoaderJS
	case hasExtension(path, ".jsx", ".tsx"):
		return api.LoaderTSX
	default:
		return api.LoaderTS
	}
}

// InPackage reports whether a file is part of an npm package, and so not the user's own.
func InPackage(path string) bool { return packageOf(path) != "" }
