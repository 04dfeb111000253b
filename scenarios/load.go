package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/arena/arena/internal/text/secret"
	"github.com/arena/arena/internal/text/suggest"
	"github.com/arena/arena/internal/text/textfile"
)

const (
	format = 1 // the newest version of the file

	maxFileMiB   = 4
	maxScriptMiB = 4
)

// file is a scenario as it is stored.
type file struct {
	Format   int `yaml:"format"`
	Scenario `yaml:",inline"`
}

// Load reads and validates a scenario file, with its scripts. If there is no
// such file, name may be one of the built-in scenarios. ownBehaviors is as for Validate.
func Load(name string, ownBehaviors ...string) (Scenario, error) {
	if info, err := os.Stat(name); (err != nil || info.IsDir()) && slices.Contains(Names(), name) {
		text, err := Text(name)
		if err != nil {
			return Scenario{}, err
		}
		return parse(name, text, ownBehaviors)
	}
	if slices.Contains([]string{".js", ".mjs", ".cjs", ".ts", ".mts", ".cts"}, strings.ToLower(filepath.Ext(name))) {
		return Scenario{}, fmt.Errorf("%s is a script, not a scenario: give it to \"arena bots\" or \"arena client\" with --script", name)
	}
	text, err := textfile.Read(name, maxFileMiB)
	if errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(name, `./\`) {
		return Scenario{}, fmt.Errorf("%q is neither a file nor a built-in scenario: %s", name, suggest.Among(name, Names()))
	} else if err != nil {
		return Scenario{}, err
	}
	return parse(name, text, ownBehaviors)
}

func parse(path, text string, ownBehaviors []string) (Scenario, error) {
	root, err := parseYAML(path, text)
	if err == nil {
		err = checkFormat(path, root)
	}
	if err != nil {
		return Scenario{}, err
	}
	var stored file
	d := decoder{nodes: map[string]*yaml.Node{}}
	err = d.decode(root, reflect.ValueOf(&stored).Elem(), "")
	s := stored.Scenario
	err = cmp.Or(err, s.Validate(ownBehaviors...), d.checkWritten(stored))
	for i := 0; err == nil && i < len(s.Groups); i++ {
		err = d.loadScript(&s.Groups[i], path, fmt.Sprintf("groups.%d.", i))
	}
	if bad, ok := errors.AsType[*valueError](err); ok {
		return Scenario{}, fmt.Errorf("%s:%d: %w", path, d.lineOf(bad.path), bad)
	}
	s.Name = cmp.Or(s.Name, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	return s, err
}

func parseYAML(path, text string) (*yaml.Node, error) {
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return nil, fmt.Errorf("%s is not UTF-8, nor UTF-16 with a byte order mark: save it as UTF-8", path)
	}
	var documents []yaml.Node
	err := yaml.Load([]byte(text), &documents, yaml.WithAllDocuments())
	if syntax, ok := errors.AsType[*yaml.LoadError](err); ok {
		line, remedy := max(1, syntax.Mark.Line), "indent with spaces, and put text with special characters in quotes"
		before, _, pasted := strings.Cut(text, "\u00a0")
		pastedLine := 1 + strings.Count(before, "\n")
		if pasted && pastedLine <= line {
			remedy = fmt.Sprintf("line %d has a no-break space, as text from a web page may; retype its spaces", pastedLine)
		}
		return nil, fmt.Errorf("%s:%d: this is not valid YAML (%s): %s", path, line, syntax.Message, remedy)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	documents = slices.DeleteFunc(documents, func(d yaml.Node) bool { return len(d.Content) == 0 || d.Content[0].ShortTag() == "!!null" })
	switch len(documents) {
	case 0:
		return nil, fmt.Errorf("%s is empty: \"arena scenarios steady\" prints a scenario to start from", path)
	case 1:
		return documents[0].Content[0], nil
	default:
		return nil, fmt.Errorf("%s:%d: a second YAML document starts here: keep one scenario in a file", path, documents[1].Line)
	}
}

// checkFormat runs first, so that a newer file is refused for its format and not for its new keys.
func checkFormat(path string, root *yaml.Node) error {
	// Node.Decode would compare each key with every other, which takes minutes for a large file.
	for i := 0; root.Kind == yaml.MappingNode && i < len(root.Content); i += 2 {
		key, value := root.Content[i], root.Content[i+1]
		version, _ := strconv.Atoi(value.Value) // the decoder reports any other value
		if key.Value == "format" && version > format {
			const tooNew = "%s:%d: this scenario has format %d, and this arena reads up to %d: upgrade arena"
			return fmt.Errorf(tooNew, path, value.Line, version, format)
		}
	}
	return nil
}

// checkWritten refuses zeros that the file spells out. Validate cannot see them, since in a Scenario zero means the default.
func (d *decoder) checkWritten(s file) error {
	aboveZero := func(path string, value float64) error {
		return check(value > 0 || d.nodes[path] == nil, path, keyOf(path)+" must be above zero: leave it out for the default")
	}
	err := cmp.Or(aboveZero("format", float64(s.Format)), aboveZero("tick_rate", s.TickRate), aboveZero("state_rate", s.StateRate))
	if len(s.Stages) == 0 {
		err = cmp.Or(err, aboveZero("duration", s.Duration.Seconds()))
	}
	for i := range s.Stages {
		path := fmt.Sprintf("stages.%d.count", i)
		err = cmp.Or(err, check(d.nodes[path] != nil, path, "a stage needs a count: the number of bots at its end"))
	}
	for i, g := range s.Groups {
		path := fmt.Sprintf("groups.%d.", i)
		err = cmp.Or(err, aboveZero(path+"input_rate", g.InputRate), aboveZero(path+"per_process", float64(g.PerProcess)),
			check(strings.TrimSpace(g.Exec) != "" || d.nodes[path+"exec"] == nil, path+"exec", "exec is empty: give a command, or leave it out"),
			aboveZero(path+"tick_rate", g.TickRate), aboveZero(path+"state_rate", g.StateRate))
	}
	return err
}

func (d *decoder) loadScript(g *Group, scenarioPath, key string) (err error) {
	switch {
	case g.Script == "" && d.nodes[key+"script"] != nil:
		return &valueError{key + "script", "script is empty: name a JavaScript file, or leave it out"}
	case g.Script != "" && g.Source != "":
		return &valueError{key + "source", "a group has a script file or its source: remove one of them"}
	case g.Source != "":
		// With these lines before it, a script's errors name the lines of the scenario.
		g.Script, g.Source = scenarioPath, strings.Repeat("\n", d.lineOf(key+"source"))+g.Source
	case g.Script != "":
		g.Script = filepath.FromSlash(strings.ReplaceAll(g.Script, `\`, "/"))
		if !filepath.IsAbs(g.Script) {
			g.Script = filepath.Join(filepath.Dir(scenarioPath), g.Script)
		}
		g.Source, err = ReadScript(g.Script)
		if err != nil {
			return &valueError{key + "script", err.Error() + "; a script's path is relative to the scenario file"}
		}
	}
	return nil
}

// ReadScript reads a script file for a Group's Source.
func ReadScript(path string) (string, error) { return textfile.Read(path, maxScriptMiB) }

// YAML returns s as a scenario file that is fit to share. Secrets can stand in scripts, commands
// and addresses, so it has no script's source, no command's arguments, and no password or query.
func (s Scenario) YAML() string {
	s.Addr, s.Groups = secret.Redacted(s.Addr), slices.Clone(s.Groups)
	for i := range s.Groups {
		s.Groups[i].Source = ""
		if words := strings.Fields(s.Groups[i].Exec); len(words) > 1 {
			s.Groups[i].Exec = words[0] + " …"
		}
	}
	text, _ := yaml.Marshal(file{Format: format, Scenario: s}) // fails only for types that YAML lacks
	return string(text)
}
