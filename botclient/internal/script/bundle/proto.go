package bundle

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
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

const maxProtoMiB = 4

// wellKnown has the files that come with protoc, such as google/protobuf/timestamp.proto.
var wellKnown = protocompile.WithStandardImports(protocompile.CompositeResolver{})

// protoFiles reads a .proto file and its imports. It names each by its path, so a file that is imported by two spellings counts once.
type protoFiles struct {
	builder *builder
	root    string
	parsed  map[string]parser.Result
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
		found, ok := f.find(imported, path)
		if !ok {
			const remedy = "put it, by that path, in this file's folder or one above it"
			return "", fmt.Errorf("%s:%d: cannot find %q: %s", name, importLine(tree, imported), imported, remedy)
		}
		imports[i], err = f.read(found)
		if err != nil {
			return "", err
		}
	}
	return name, nil
}

// find stands in for protoc's --proto_path, which is nearly always a folder at or above one of these files.
func (f *protoFiles) find(imported, importer string) (path string, ok bool) {
	for _, file := range []string{importer, f.root, f.builder.entry} {
		for below := file; filepath.Dir(below) != below; below = filepath.Dir(below) {
			path, err := filepath.EvalSymlinks(filepath.Join(filepath.Dir(below), filepath.FromSlash(imported)))
			// "a/common.proto" may well import the "common.proto" above it.
			if err == nil && path != importer && isFile(path) {
				return path, true
			}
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
