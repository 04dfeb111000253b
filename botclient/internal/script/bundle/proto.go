package bundle

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/ast"
	"github.com/bufbuild/protocompile/parser"
	"github.com/bufbuild/protocompile/reporter"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/arena/arena/internal/text/textfile"
)

const (
	maxProtoMiB   = 4
	newestEdition = "2023" // that protocompile reads
)

var edition = regexp.MustCompile(`(?m)^\s*edition\s*=\s*["'](\d{4})["']`)

// wellKnown has the files that come with protoc, such as google/protobuf/timestamp.proto.
var wellKnown = protocompile.WithStandardImports(protocompile.CompositeResolver{})

// protoFiles reads a .proto file and its imports. It names each by its path, so a file that is imported by two spellings counts once.
type protoFiles struct {
	builder *builder
	root    string
	parsed  map[string]parser.Result
}

// compileProtos compiles the .proto files that the script imports.
func (b *builder) compileProtos() error {
	slices.Sort(b.data.protos)
	for _, path := range b.data.protos {
		descriptors, err := b.compileProto(path)
		if err == nil {
			err = b.data.add(b.shown(path), Data{Descriptors: descriptors})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// compileProto returns a FileDescriptorSet.
func (b *builder) compileProto(path string) ([]byte, error) {
	files := &protoFiles{builder: b, root: path, parsed: map[string]parser.Result{}}
	name, err := files.read(path)
	if err != nil {
		return nil, err
	}
	compiler := protocompile.Compiler{Resolver: protocompile.CompositeResolver{files, wellKnown}}
	compiled, err := compiler.Compile(context.Background(), name)
	if err != nil {
		return nil, err
	}
	var set descriptorpb.FileDescriptorSet
	addDescriptors(&set, compiled[0], map[string]bool{})
	return proto.Marshal(&set)
}

func addDescriptors(set *descriptorpb.FileDescriptorSet, file protoreflect.FileDescriptor, added map[string]bool) {
	if added[file.Path()] {
		return
	}
	added[file.Path()] = true
	set.File = append(set.File, protodesc.ToFileDescriptorProto(file))
	for i := range file.Imports().Len() {
		addDescriptors(set, file.Imports().Get(i), added)
	}
}

// FindFileByPath implements protocompile.Resolver.
func (f *protoFiles) FindFileByPath(name string) (protocompile.SearchResult, error) {
	if result := f.parsed[name]; result != nil {
		return protocompile.SearchResult{ParseResult: result}, nil
	}
	return protocompile.SearchResult{}, fs.ErrNotExist
}

func (f *protoFiles) read(path string) (name string, err error) {
	name = filepath.ToSlash(f.builder.shown(path))
	if f.parsed[name] != nil {
		return name, nil
	}
	text, err := textfile.Read(path, maxProtoMiB)
	if err != nil {
		return "", err
	}
	if match := edition.FindStringSubmatch(text); match != nil && match[1] > newestEdition {
		return "", fmt.Errorf(`%s is of edition %s, and arena reads proto2, proto3 and edition %s: import a copy with edition = "%[3]s", `+
			`and without what is newer, such as "export", "local" and "import option"`, name, match[1], newestEdition)
	}
	problems := reporter.NewHandler(nil)
	tree, err := parser.Parse(name, strings.NewReader(text), problems)
	if err != nil {
		return "", err
	}
	result, err := parser.ResultFromAST(tree, true, problems)
	if err != nil {
		return "", err
	}
	f.parsed[name] = result
	imports := result.FileDescriptorProto().Dependency
	for i, imported := range imports {
		if _, err := wellKnown.FindFileByPath(imported); err == nil {
			continue
		}
		found, err := f.find(imported, path)
		if err != nil {
			return "", fmt.Errorf("%s:%d: %w", name, importLine(tree, imported), err)
		}
		imports[i], err = f.read(found)
		if err != nil {
			return "", err
		}
	}
	return name, nil
}

// find stands in for protoc's --proto_path. That is nearly always a folder at or above the importer, the script,
// or another .proto file that the script imports.
func (f *protoFiles) find(imported, importer string) (string, error) {
	for _, file := range []string{importer, f.root, f.builder.entry} {
		if path, ok := findAbove(file, imported, importer); ok {
			return path, nil
		}
	}
	var found []string
	for _, file := range f.builder.data.protos {
		if path, ok := findAbove(file, imported, importer); ok && !slices.Contains(found, path) {
			found = append(found, path)
		}
	}
	switch len(found) {
	case 0:
		return "", fmt.Errorf(`cannot find %q: put it in this file's folder or one above it, `+
			`or name its folder by importing it in the script, as in: import "./shared/%s"`, imported, imported)
	case 1:
		return found[0], nil
	default:
		return "", fmt.Errorf("%q may be %s or %s: import it by a path that tells them apart",
			imported, f.builder.shown(found[0]), f.builder.shown(found[1]))
	}
}

// findAbove looks for an import in a file's folder, and then in those above it.
func findAbove(file, imported, importer string) (path string, ok bool) {
	for below := file; filepath.Dir(below) != below; below = filepath.Dir(below) {
		path, err := filepath.EvalSymlinks(filepath.Join(filepath.Dir(below), filepath.FromSlash(imported)))
		// "a/common.proto" may well import the "common.proto" above it.
		if err == nil && path != importer && isFile(path) {
			return path, true
		}
	}
	return "", false
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func importLine(tree *ast.FileNode, imported string) int {
	for _, declaration := range tree.Decls {
		if node, ok := declaration.(*ast.ImportNode); ok && node.Name.AsString() == imported {
			return tree.NodeInfo(node).Start().Line
		}
	}
	return 1
}
