package script

// This file notices values that a script looks for in vain: in bot.env, and in the rows of a CSV file.
// JavaScript gives undefined for them, and a server then turns the bot away for no reason that the user can see.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dop251/goja"
)

const maxMissing = 5 // of each kind

// missingValues is what the bots of one runtime have looked for.
type missingValues struct {
	env     []string
	columns []missingColumn
}

type missingColumn struct {
	file, name string
	header     []string
}

func (m *missingValues) noteEnv(name string) {
	if len(m.env) < maxMissing && !slices.Contains(m.env, name) {
		m.env = append(m.env, name)
	}
}

func (m *missingValues) noteColumn(file, name string, header []string) {
	same := func(c missingColumn) bool { return c.file == file && c.name == name }
	if len(m.columns) < maxMissing && !slices.ContainsFunc(m.columns, same) {
		m.columns = append(m.columns, missingColumn{file, name, header})
	}
}

// meant returns the column that differs from the one that was read only in case, spaces and dashes.
func (c missingColumn) meant() (name string, found bool) {
	bare := strings.NewReplacer(" ", "", "_", "", "-", "").Replace
	i := slices.IndexFunc(c.header, func(column string) bool { return strings.EqualFold(bare(column), bare(c.name)) })
	if i < 0 {
		return "", false
	}
	return c.header[i], true
}

// hintAtMissingValues speaks of values that may be why a bot did not get in. They cannot be if another bot of this script
// got in, or if the bot found no server at the run's own address. A column in the wrong case is a mistake either way.
func (b *bot) hintAtMissingValues() {
	rt, failure := b.runtime, b.history.failure
	noServer := failure != nil && failure.host != "" && strings.Contains(b.session.Addr, failure.host)
	mayBeWhy, missing := !rt.hints.admitted && !noServer, &rt.hints.missing
	if mayBeWhy && len(missing.env) > 0 {
		b.hint("A bot did not get in, and the script read what no --env gave: " + strings.Join(missing.env, ", ") + ". " +
			"If it needs a value, add --env NAME=VALUE.")
	}
	var read, meant []string
	for _, column := range missing.columns {
		if name, found := column.meant(); found && column.file == missing.columns[0].file {
			read, meant = append(read, fmt.Sprintf("%.40q", column.name)), append(meant, fmt.Sprintf("%.40q", name))
		} else if mayBeWhy {
			b.hint(fmt.Sprintf("A bot did not get in, and the script read the column %.40q, which %s does not have. "+
				"The file's first line must name the columns.", column.name, column.file))
		}
	}
	if len(read) == 0 {
		return
	}
	say := b.note
	if mayBeWhy {
		say = b.hint
	}
	say(fmt.Sprintf("The script reads %s from %s and gets undefined, because the file's first line has %s. "+
		"Spell the columns the same way in both, as in row[%s].",
		strings.Join(read, " and "), missing.columns[0].file, strings.Join(meant, " and "), meant[0]))
}

// notingMissing returns an empty prototype, which reports each name that is looked for in it.
func (rt *Runtime) notingMissing(note func(name string)) *goja.Object {
	return rt.vm.NewDynamicObject(&noting{note: note, inherited: rt.vm.NewObject()})
}

type noting struct {
	note      func(name string)
	inherited *goja.Object // has what every object has
}

func (n *noting) Get(name string) goja.Value {
	if name != "toJSON" && name != "then" && n.inherited.Get(name) == nil { // JSON.stringify and await look for those two
		n.note(name)
	}
	return nil
}

func (*noting) Set(string, goja.Value) bool { return false }
func (*noting) Has(string) bool             { return false }
func (*noting) Delete(string) bool          { return true }
func (*noting) Keys() []string              { return nil }
