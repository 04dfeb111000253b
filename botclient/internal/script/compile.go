package script

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"
)

const bundleRemedy = "a script is one file without modules: declare plain top-level functions, and paste in or bundle what they need"

var (
	moduleSyntax  = regexp.MustCompile(`^\s*export\b|\bimport\b`)
	topLevelAwait = regexp.MustCompile(`\bawait\s`)
)

// program is a compiled script.
type program struct {
	file  string
	code  *goja.Program
	lines map[string]int // where each top-level function is declared
}

func compile(file, source string) (program, error) {
	switch {
	case source == "":
		return program{}, fmt.Errorf("%s is empty: a script needs a function such as onStart or onState", file)
	case !utf8.ValidString(source) || strings.ContainsRune(source, 0):
		return program{}, fmt.Errorf("%s is neither UTF-8 nor marked as UTF-16: save the script as UTF-8", file)
	}
	// A source map's URL would let a script make arena read a file.
	tree, err := goja.Parse(file, source, parser.WithDisableSourceMaps)
	if err != nil {
		return program{}, syntaxError(file, source, err)
	}
	p := program{file: file, lines: map[string]int{}}
	if p.code, err = goja.CompileAST(tree, false); err != nil {
		return program{}, syntaxError(file, source, err)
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
	switch {
	case moduleSyntax.MatchString(line):
		remedy = "; " + bundleRemedy
	case topLevelAwait.MatchString(line):
		remedy = "; await works only inside an async function, as in \"async function onStart(bot)\""
	}
	position := syntax.File.Position(offset)
	return fmt.Errorf("%s:%d:%d: SyntaxError: %s%s", file, position.Line, position.Column, syntax.Message, remedy)
}
