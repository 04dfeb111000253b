package script

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"
	"github.com/go-sourcemap/sourcemap"

	"github.com/arena/arena/botclient/internal/script/bundle"
)

const bundleRemedy = `use import and export, as in: import { io } from "socket.io-client", or end the file's name in .cjs`

// hookNames are the functions of a script that arena calls.
var hookNames = []string{"onStart", "onInput", "onState", "onMessage", "onClose", "onStop"}

var (
	topLevelAwait = regexp.MustCompile(`\bawait\s`)
	declaration   = regexp.MustCompile(`^(?:export\s+)?(?:async\s+)?(?:function|const|let|var)\s+(\w+)`)
)

// Bundle reads what a script imports. After that, running it needs no file.
func Bundle(file, source string) (*bundle.Bundle, error) {
	return bundle.Build(file, source, hookNames)
}

// Program is a compiled script. Any number of runtimes can share one.
type Program struct {
	file    string
	source  string
	code    *goja.Program
	bundled bool
	data    map[string]imported
	lines   map[string]int // where each top-level function is declared
}

// Compile prepares a bundle for running.
func Compile(b *bundle.Bundle) (*Program, error) {
	if b.Code == "" {
		return compilePlain(b.File, b.Source)
	}
	return compileBundled(b)
}

func compilePlain(file, source string) (*Program, error) {
	// A source map's URL would let a script make arena read a file.
	tree, err := goja.Parse(file, source, parser.WithDisableSourceMaps)
	if err != nil {
		return nil, syntaxError(file, source, err)
	}
	p := &Program{file: file, source: source, lines: map[string]int{}}
	p.code, err = goja.CompileAST(tree, false)
	if err != nil {
		return nil, syntaxError(file, source, err)
	}
	for _, statement := range tree.Body {
		if declared, ok := statement.(*ast.FunctionDeclaration); ok {
			p.lines[declared.Function.Name.Name.String()] = tree.File.Position(int(declared.Idx0()) - tree.File.Base()).Line
		}
	}
	return p, nil
}

func syntaxError(file, source string, err error) error {
	syntax, ok := errors.AsType[*goja.CompilerSyntaxError](err)
	if !ok || syntax.File == nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	offset := min(syntax.Offset, len(source))
	line, _, _ := strings.Cut(source[strings.LastIndexByte(source[:offset], '\n')+1:], "\n")
	remedy := ""
	if topLevelAwait.MatchString(line) {
		remedy = "; " + bundle.AwaitRemedy
	}
	position := syntax.File.Position(offset)
	return fmt.Errorf("%s:%d:%d: SyntaxError: %s%s", file, position.Line, position.Column, syntax.Message, remedy)
}

func compileBundled(b *bundle.Bundle) (*Program, error) {
	p := &Program{file: b.File, source: b.Source, bundled: true, data: map[string]imported{}, lines: map[string]int{}}
	origins, _ := sourcemap.Parse("", b.SourceMap) // a script that holds only types has none
	tree, err := goja.Parse("bundle", b.Code, parser.WithDisableSourceMaps)
	if err == nil {
		tree.File.SetSourceMap(origins)
		p.code, err = goja.CompileAST(tree, false)
	}
	if syntax, ok := errors.AsType[*goja.CompilerSyntaxError](err); ok && syntax.File != nil {
		syntax.File.SetSourceMap(origins)
		position := syntax.File.Position(syntax.Offset)
		if file, ok := bundle.SourceFile(position.Filename); ok {
			return nil, fmt.Errorf("%s:%d: SyntaxError: %s", file, position.Line, syntax.Message)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", b.File, err)
	}
	for name, data := range b.Data {
		p.data[name], err = compileData(name, data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	for i, line := range strings.Split(b.Source, "\n") {
		if match := declaration.FindStringSubmatch(line); match != nil {
			p.lines[match[1]] = i + 1
		}
	}
	return p, nil
}

// runTopLevel runs the script itself, after which its hooks are globals.
func (rt *Runtime) runTopLevel() error {
	result, err := rt.vm.RunProgram(rt.code)
	if err != nil || !rt.bundled {
		return err
	}
	run, _ := goja.AssertFunction(result)
	byDefault, err := run(goja.Undefined(), rt.newImports())
	if err != nil {
		return err
	}
	// Without onStart, the bots would speak arena's protocol to a server that does not, and blame it.
	if _, isFunction := goja.AssertFunction(byDefault); isFunction && absent(rt.vm.Get("onStart")) {
		return unsupportedError(`arena never calls a default export: write "export async function onStart(bot)"`)
	}
	return nil
}

// locate names the innermost line of the user's own files on a stack, and the package's line that it led to, if any.
// It returns "" for a stack with neither.
func (p *Program) locate(stack []goja.StackFrame) string {
	inPackage := ""
	for _, frame := range stack {
		position := frame.Position()
		file, known := position.Filename, position.Filename == p.file
		if p.bundled {
			file, known = bundle.SourceFile(position.Filename)
		}
		if !known || position.Line <= 0 {
			continue
		}
		place := file + ":" + strconv.Itoa(position.Line)
		own := file == p.file || !bundle.InPackage(file)
		switch {
		case own && inPackage != "":
			return place + ", in " + inPackage
		case own:
			return place
		case inPackage == "":
			inPackage = place
		}
	}
	return inPackage
}
