package scenarios

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/arena/arena/internal/text/suggest"
)

// decoder fills a Scenario from YAML. The library could, but its errors name Go
// types, and it forgets where each value stood.
type decoder struct {
	nodes map[string]*yaml.Node // by path, such as groups.0.count
}

func (d *decoder) decode(node *yaml.Node, into reflect.Value, path string) error {
	d.nodes[path] = node
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	switch {
	case node.ShortTag() == "!!null" && into.Kind() == reflect.Slice:
		return nil
	case into.Type() == reflect.TypeFor[Network]():
		return d.decodeNetwork(node, into.Addr().Interface().(*Network), path)
	case into.Kind() == reflect.Struct:
		return d.decodeKeys(node, into, path)
	case into.Kind() == reflect.Slice:
		return d.decodeList(node, into, path)
	case node.Kind == yaml.ScalarNode && node.ShortTag() != "!!null" && setScalar(into, node.Value):
		return nil
	case node.Kind == yaml.ScalarNode && node.Value != "":
		return &valueError{path, fmt.Sprintf("%s must be %s, not %.40q", keyOf(path), expected(into), node.Value)}
	case node.Kind == yaml.ScalarNode:
		return &valueError{path, keyOf(path) + " has no value: write one after it, or remove the line"}
	default:
		return &valueError{path, fmt.Sprintf("%s must be %s", keyOf(path), expected(into))}
	}
}

func (d *decoder) decodeKeys(node *yaml.Node, into reflect.Value, path string) error {
	var keys []string
	fields := slices.DeleteFunc(reflect.VisibleFields(into.Type()), func(f reflect.StructField) bool { return f.Anonymous })
	for _, field := range fields {
		key, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		keys = append(keys, key)
	}
	if node.Kind != yaml.MappingNode {
		const form = "%s must be \"key: value\" lines, with a space after each colon; the keys are %s"
		return &valueError{path, fmt.Sprintf(form, keyOf(path), strings.Join(keys, ", "))}
	}
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0].Value
		keyPath := strings.TrimPrefix(path+"."+key, ".")
		earlier := d.nodes[keyPath]
		d.nodes[keyPath] = pair[0]
		field := slices.Index(keys, key)
		switch {
		case field < 0:
			return &valueError{keyPath, fmt.Sprintf("there is no key %.64q here: %s", key, suggest.Among(key, keys))}
		case earlier != nil:
			return &valueError{keyPath, fmt.Sprintf("%s is already set on line %d: remove one of them", key, earlier.Line)}
		}
		if err := d.decode(pair[1], into.FieldByIndex(fields[field].Index), keyPath); err != nil {
			return err
		}
	}
	return nil
}

// decodeNetwork takes the text that --network does, or its parts as keys.
func (d *decoder) decodeNetwork(node *yaml.Node, into *Network, path string) error {
	if node.Kind == yaml.ScalarNode {
		if err := into.UnmarshalText([]byte(node.Value)); err != nil {
			return &valueError{path, err.Error()}
		}
		return nil
	}
	var parts struct {
		Delay  string `yaml:"delay"`
		Jitter string `yaml:"jitter"`
		Loss   string `yaml:"loss"`
		Rate   string `yaml:"rate"`
	}
	if err := d.decodeKeys(node, reflect.ValueOf(&parts).Elem(), path); err != nil {
		return err
	}
	for i, text := range []string{parts.Delay, parts.Jitter, parts.Loss, parts.Rate} {
		partPath := path + "." + networkParts[i]
		if d.nodes[partPath] == nil {
			continue
		}
		if err := into.set(networkParts[i], text); err != nil {
			return &valueError{partPath, err.Error()}
		}
	}
	return nil
}

func (d *decoder) decodeList(node *yaml.Node, into reflect.Value, path string) error {
	if node.Kind != yaml.SequenceNode {
		return &valueError{path, fmt.Sprintf("%s must be a list: start each entry on its own line, with \"- \"", path)}
	}
	if len(node.Content) > maxStages { // the longest list that there may be
		return &valueError{path, fmt.Sprintf("%s has over %d entries: use fewer", path, maxStages)}
	}
	into.Set(reflect.MakeSlice(into.Type(), len(node.Content), len(node.Content)))
	for i, entry := range node.Content {
		if err := d.decode(entry, into.Index(i), fmt.Sprintf("%s.%d", path, i)); err != nil {
			return err
		}
	}
	return nil
}

// setScalar reads numbers as decimal, where YAML would take 010 for eight.
func setScalar(into reflect.Value, text string) bool {
	var err error
	trimmed := strings.TrimSpace(text)
	switch target := into.Addr().Interface().(type) {
	case *string:
		*target = text
	case *time.Duration:
		*target, err = time.ParseDuration(strings.Join(strings.Fields(text), ""))
	case *int:
		*target, err = strconv.Atoi(trimmed)
	case *uint64:
		*target, err = strconv.ParseUint(trimmed, 10, 64)
	case *float64:
		*target, err = strconv.ParseFloat(trimmed, 64)
	case *bool:
		*target, err = strconv.ParseBool(trimmed)
	}
	return err == nil
}

func expected(into reflect.Value) string {
	switch into.Interface().(type) {
	case time.Duration:
		return "a time with its unit, as in 500ms, 30s or 2m"
	case int, uint64:
		return "a whole number, as in 2000"
	case float64:
		return "a number, as in 20 or 7.5"
	case bool:
		return "true or false"
	default:
		return "one piece of text; put it in quotes if it has a colon or brackets"
	}
}

// keyOf names the value at a path for a message.
func keyOf(path string) string {
	if path == "" {
		return "a scenario"
	}
	if list := strings.TrimRight(path, "0123456789"); list != path {
		return "an entry of " + strings.TrimSuffix(list, ".")
	}
	return path[strings.LastIndex(path, ".")+1:]
}

// lineOf returns the line of the value at path or, if it is missing, of what should hold it.
func (d *decoder) lineOf(path string) int {
	for d.nodes[path] == nil && path != "" {
		path = path[:max(0, strings.LastIndex(path, "."))]
	}
	return d.nodes[path].Line
}
