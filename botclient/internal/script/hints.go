package script

import (
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"github.com/dop251/goja"

	"github.com/arena/arena/botclient/internal/script/offload"
)

// Hints point at the script where the measures can only say that nothing came.

const (
	// hintAfter is time enough for a bot to have connected again, or to have made sense of a message.
	hintAfter = time.Second
	// minStatesForHint keeps a field that the server fills only after a first input from looking empty.
	minStatesForHint = 10
)

var tickedFields = [...]string{"tick", "ack", "tickMs"}

// history is what has happened in a session, for its trace and its hints.
type history struct {
	connections  int  // how many it has begun
	overlapped   bool // it has held two at a time
	hooked       bool // one from bot.connect has opened
	admitted     bool // it has called bot.joined or bot.waiting
	playing      bool
	lost         bool // it ended with an error, which the verdict shows
	answered     bool // an HTTP response has come
	received     bool
	firstMessage time.Duration
	closedAt     time.Duration // when the script last closed a connection
	failure      *networkError // the latest, unless a connection has opened since
}

func (h *history) noteMessage(at time.Duration) {
	if !h.received {
		h.received, h.firstMessage = true, at
	}
}

// hints is what a runtime has seen of its script's calls of bot.ticked, and what it has said.
type hints struct {
	measures bool // the script has called bot.ticked or bot.record
	states   uint
	fields   [len(tickedFields)]fieldUse
	missing  missingValues
	admitted bool         // one of its bots has got in
	waiting  map[int]bool // by index, so that a bot with several sessions counts once
}

type fieldUse struct {
	named, filled bool
	nearMiss      string
}

func (h *hints) noteState(fields *goja.Object, state offload.State) {
	h.states++
	complete := true
	for i, filled := range [...]bool{state.HasTick, state.HasAck, state.Work > 0} {
		h.fields[i].filled = h.fields[i].filled || filled
		complete = complete && h.fields[i].filled
	}
	// Listing keys is dear, so only states 1, 2, 4, 8 and so on are looked at.
	if complete || bits.OnesCount(h.states) != 1 {
		return
	}
	for _, key := range fields.Keys() {
		if i := slices.Index(tickedFields[:], key); i >= 0 {
			h.fields[i].named = true
		} else if i := nearestField(key); i >= 0 {
			h.fields[i].nearMiss = key
		}
	}
}

// nearestField returns the index of the field that a key is a misspelling of, or -1.
func nearestField(key string) int {
	key = strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(fmt.Sprintf("%.32s", key)))
	for distance := range 2 {
		for i, field := range tickedFields {
			if strings.HasPrefix(key, field[:1]) && levenshtein.ComputeDistance(key, strings.ToLower(field)) == distance {
				return i
			}
		}
	}
	return -1
}

// misspeltHook refuses a function such as onstop or on_input, since a run could pass without its checks or its inputs.
// A name that the script uses again is its own helper.
func (rt *Runtime) misspeltHook() *fault {
	for _, name := range slices.Sorted(maps.Keys(rt.lines)) {
		for _, hook := range hookNames {
			misspelt := strings.EqualFold(strings.ReplaceAll(name, "_", ""), hook) && absent(rt.vm.Get(hook))
			if misspelt && name != hook && strings.Count(rt.source, name) == 1 {
				return &fault{
					place: fmt.Sprintf("%s:%d", rt.file, rt.lines[name]), unsupported: true,
					problem: fmt.Sprintf("nothing calls %s: rename it to %s, or delete it", name, hook),
				}
			}
		}
	}
	return nil
}

// giveHints runs when a session ends.
func (b *bot) giveHints() {
	if b.native != nil {
		return
	}
	rt, h, now := b.runtime, &b.history, b.session.Now()
	hadMessages := h.received && now-h.firstMessage > hintAfter && len(b.connections) > 0
	switch {
	case !h.admitted && hadMessages:
		b.hintStillWaiting()
	case !h.admitted && h.failure != nil && !h.lost:
		b.hint("The script caught this error, and its bot did not get in: " + h.failure.text + ".")
	case h.playing && h.closedAt > 0 && len(b.connections) == 0 && now-h.closedAt > hintAfter:
		b.hint(rt.file + " closed its connection and did not connect again. States are due until it calls bot.waiting or bot.finished.")
	case h.playing && hadMessages && !rt.hints.measures:
		b.hint("Messages came, but " + rt.file + " did not call bot.ticked. " +
			"Either the server sent no state, or the script does not recognise it. " +
			`"arena client --script" shows the messages.`)
	}
	b.hintAtMissingValues()
	b.hintAtPaths()
	for i, use := range rt.hints.fields {
		name := tickedFields[i]
		switch {
		case use.filled:
		case use.nearMiss != "":
			b.note(fmt.Sprintf("bot.ticked has no field %.40q: did you mean %q?", use.nearMiss, name))
		case name == "tickMs" && use.named && rt.hints.states >= minStatesForHint:
			b.note(fmt.Sprintf("The script passes %s to bot.ticked, but it was always empty: does the server send it, and by that name?", name))
		}
	}
}

func (b *bot) hintStillWaiting() {
	rt := b.runtime
	if rt.hints.waiting[b.session.Index] {
		return
	}
	if rt.hints.waiting == nil {
		rt.hints.waiting = map[int]bool{}
	}
	rt.hints.waiting[b.session.Index] = true
	b.hint("{bots} not in the game: messages came, but " + rt.file + " called neither bot.joined nor bot.waiting. " +
		"Either the server did not let the bot in, or the script does not recognise its answer. " +
		`"arena client --script" shows the messages.`)
}

func (b *bot) hint(text string) { b.session.Meter.Hint(text) }
func (b *bot) note(text string) { b.session.Meter.Note(text) }
