package script

import (
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"time"

	"github.com/dop251/goja"

	"github.com/arena/arena/botclient/internal/script/field"
	"github.com/arena/arena/botclient/internal/script/lazy"
	"github.com/arena/arena/botclient/internal/script/offload"
	"github.com/arena/arena/botclient/internal/script/scan"
)

// The functions here read the argument of bot.offload.

const (
	defaultOffloadRate = 2
	maxOffloadRate     = 1000
	maxPathSteps       = 100
)

// offloadRules is the argument of bot.offload.
type offloadRules struct {
	state  *offload.StateRule // nil if the script gets every state
	input  *offload.InputRule // nil if it makes every input
	period time.Duration      // between the script's turns; 0 for a rate of 0
}

// fieldCodecs are the codecs that a runtime's rules share.
type fieldCodecs struct {
	json, bytes field.Codec
	imported    map[*goja.Object]field.Codec // by what the script knows them as
}

func newFieldCodecs() fieldCodecs {
	return fieldCodecs{json: field.JSON(), bytes: field.Bytes(), imported: map[*goja.Object]field.Codec{}}
}

func (rt *Runtime) offloadRules(given goja.Value) (rules offloadRules) {
	options := rt.options(given, "bot.offload's rules", "state", "input", "rate")
	rate := float64(defaultOffloadRate)
	if v := option(options, "rate"); v != nil {
		rate = rt.number(v, "bot.offload's rate", 0, maxOffloadRate)
	}
	if rate > 0 {
		rules.period = milliseconds(min(1000/rate, maxMilliseconds))
	}
	if r := rt.newRuleReader(options, "state", "tick", "ack", "tickMs"); r != nil {
		rules.state = &offload.StateRule{Filter: r.filter, Tick: r.path("tick"), Ack: r.path("ack"), TickMs: r.path("tickMs")}
	}
	if r := rt.newRuleReader(options, "input", "seq"); r != nil {
		rules.input = &offload.InputRule{Filter: r.filter, Seq: r.path("seq")}
	}
	return rules
}

// ruleReader reads the rule for states, or the one for inputs.
type ruleReader struct {
	*Runtime
	rule   *goja.Object
	name   string // as in "bot.offload's state"
	filter offload.Filter
}

// newRuleReader reads a rule's filter. It returns nil if there is no such rule.
func (rt *Runtime) newRuleReader(options *goja.Object, key string, paths ...string) *ruleReader {
	r := &ruleReader{Runtime: rt, name: "bot.offload's " + key}
	r.rule = rt.options(option(options, key), r.name+" rules", slices.Concat([]string{"prefix", "codec", "where"}, paths)...)
	if r.rule == nil {
		return nil
	}
	if prefix := option(r.rule, "prefix"); prefix != nil {
		data, _ := rt.payload(prefix, r.name+".prefix")
		r.filter.Prefix = string(data)
	}
	where := rt.options(option(r.rule, "where"), r.name+".where")
	readsFields := where != nil || slices.ContainsFunc(paths, func(key string) bool { return option(r.rule, key) != nil })
	r.chooseCodec(readsFields)
	if where != nil {
		for i, key := range where.Keys() {
			condition := r.condition(where, key, r.name+".where")
			r.filter.Where = append(r.filter.Where, offload.Condition{Condition: condition, Text: r.quote(key)})
			r.resolve(condition.Path, "where", r.filter.Where[i].Text)
		}
	}
	return r
}

func (r *ruleReader) chooseCodec(readsFields bool) {
	given := option(r.rule, "codec")
	object, _ := given.(*goja.Object)
	switch {
	case given == nil && readsFields:
		r.filter.Codec = r.fieldCodecs.json
	case given == nil || given.SameAs(r.vm.ToValue("bytes")): // a prefix alone suits any format
		r.filter.Codec = r.fieldCodecs.bytes
	case r.fieldCodecs.imported[object] != nil:
		r.filter.Codec, r.filter.Binary = r.fieldCodecs.imported[object], true
	default:
		r.throw(`%s.codec must be msgpack from "arena", a type of an imported .proto file, or "bytes". For JSON, leave it out`, r.name)
	}
}

func (r *ruleReader) path(key string) (p offload.Path) {
	given, what := option(r.rule, key), r.name+"."+key
	switch list, _ := given.(*goja.Object); {
	case given == nil:
		return p
	case goja.IsString(given) && given.String() != "":
		p = offload.Path{Steps: field.Split(given.String()), Text: r.quote(given.String())}
	case goja.IsNumber(given):
		p = offload.Path{Steps: field.Path{r.step(given, what)}, Text: given.String()}
	case list != nil && lazy.IsArray(list) && lazy.Length(list) <= maxPathSteps:
		p = offload.Path{Steps: field.Path{}, Text: fmt.Sprintf("%.80s", r.hide(r.actor(), r.show(list)))}
		for i := range lazy.Length(list) {
			p.Steps = append(p.Steps, r.step(list.GetIdx(i), what))
		}
	default:
		r.throw(`%s must be a path such as "world.tick", or an array of up to %d steps such as ["players", { id: 7 }, "ack"]`, what, maxPathSteps)
	}
	r.resolve(p.Steps, key, p.Text)
	return p
}

// quote masks a path, which may have a player's token as a key.
func (r *ruleReader) quote(path string) string { return r.secretsOf(r.actor()).Sprintf("%.60q", path) }

func (r *ruleReader) resolve(path field.Path, key, text string) {
	if err := r.filter.Codec.Resolve(path); err != nil {
		r.throw("%s.%s has the path %s, but %s", r.name, key, text, r.secretsOf(r.actor()).HideQuoted(err.Error()))
	}
}

func (r *ruleReader) step(given goja.Value, what string) field.Step {
	search, isObject := given.(*goja.Object)
	if !isObject {
		return field.Key(r.label(given, "a step of "+what))
	}
	var where []field.Condition
	for _, key := range search.Keys() {
		where = append(where, r.condition(search, key, what))
	}
	if len(where) == 0 || lazy.IsArray(search) {
		r.throw("a step of %s must be a key, a position, or a search such as { id: 7 }", what)
	}
	return field.Search(where)
}

// condition refuses undefined, which is what an id is before the server has sent it.
func (r *ruleReader) condition(holder *goja.Object, key, what string) field.Condition {
	c, v := field.Condition{Path: field.Split(key)}, holder.Get(key)
	n, isBigInt := v.Export().(*big.Int)
	switch {
	case goja.IsNull(v):
		c.Want.Kind = scan.Null
	case goja.IsString(v):
		c.Want = scan.Text(v.String())
	case goja.IsNumber(v) && !goja.IsNaN(v):
		c.Want = scan.Float(v.ToFloat())
	case isBigInt && n.IsInt64():
		c.Want = scan.Int(n.Int64())
	case isBigInt && n.IsUint64():
		c.Want = scan.Uint(n.Uint64())
	case v.ExportType() == reflect.TypeFor[bool]():
		c.Want = scan.Truth(v.ToBoolean())
	default:
		r.throw("the value for %.60q in %s must be a string, a number, true, false or null, not %s", key, what, kind(v))
	}
	return c
}
