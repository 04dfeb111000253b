package external

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/arena/arena/internal/judge/track"
)

var goodLines = map[string]line{
	"frame":                                {verb: frame},
	"7 joined the  Ørsted room":            {verb: joined, bot: 7, text: []byte("the  Ørsted room")},
	"7 joined":                             {verb: joined, bot: 7, text: []byte{}},
	"0 waiting":                            {verb: waiting},
	"7\tinput  12":                         {verb: input, bot: 7, number: 12},
	"7 ticked":                             {verb: ticked, bot: 7},
	"7 ticked ack=-1":                      {verb: ticked, bot: 7, state: track.State{Ack: -1, HasAck: true}},
	"7 ticked tickMs=1E-03":                {verb: ticked, bot: 7, state: track.State{Work: time.Microsecond}},
	"7 ticked tick=18446744073709551615":   {verb: ticked, bot: 7, state: track.State{Tick: -1, HasTick: true}},
	"7 ticked tickMs=0.7 ack=11 tick=0081": {verb: ticked, bot: 7, state: track.State{Tick: 81, HasTick: true, Ack: 11, HasAck: true, Work: 700 * time.Microsecond}},
	"7 finished":                           {verb: finished, bot: 7},
	"7 refused the server is full":         {verb: refused, bot: 7, text: []byte("the server is full")},
	"7 fail x=3 is in a wall":              {verb: fail, bot: 7, text: []byte("x=3 is in a wall")},
	"7 record login 41.5":                  {verb: record, bot: 7, text: []byte("login"), time: 41500 * time.Microsecond},
	"7 count kills 0":                      {verb: count, bot: 7, text: []byte("kills")},
	"7 count kills":                        {verb: count, bot: 7, text: []byte("kills"), number: 1},
}

var badLines = map[string]error{
	"hello": errNoBot, "Frame": errNoBot, "-1 waiting": errNoBot, "99999999999 waiting": errNoBot, "joined lobby": errNoBot,
	"7": errVerb, "7 frame": errVerb, "7 Joined x": errVerb,
	"frame 12": errTrailing, "7 waiting now": errTrailing, "7 finished 1": errTrailing,
	"7 input": errInput, "7 input 1.5": errInput, "7 input 1 2": errInput, "7 input 0x10": errInput,
	"7 ticked 81": errTicked, "7 ticked tick=": errTicked, "7 ticked tick=undefined": errTicked, "7 ticked tic=1": errTicked,
	"7 ticked tickMs=0,7": errTicked, "7 ticked tickMs=NaN": errTicked, "7 ticked tickMs=-1": errTicked, "7 ticked tickMs=inf": errTicked,
	"7 ticked tick=18446744073709551616": errTicked,
	"7 record login":                     errRecord, "7 record my login 5": errRecord, "7 record login -5": errRecord,
	"7 count": errCount, "7 count kills -1": errCount, "7 count kills 4294967296": errCount,
	"7 joined caf\xe9": errNotUTF8,
}

func TestGoodLines(t *testing.T) {
	for text, want := range goodLines {
		var got line
		if err := got.parse([]byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v and %v, want %+v", text, got, err, want)
		}
	}
}

func TestBadLines(t *testing.T) {
	for text, want := range badLines {
		if err := new(line).parse([]byte(text)); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", text, err, want)
		}
	}
}

func TestParsingAllocatesNothing(t *testing.T) {
	var l line
	for text := range goodLines {
		data := []byte(text)
		if allocations := testing.AllocsPerRun(10, func() { _ = l.parse(data) }); allocations > 0 {
			t.Errorf("%q takes %v allocations", text, allocations)
		}
	}
}

// write spells a line as a reporter would.
func write(l line) string {
	ms := func(d time.Duration) string { return fmt.Sprintf("%d.%06d", d/time.Millisecond, d%time.Millisecond) }
	fields := " tickMs=" + ms(l.state.Work)
	if l.state.HasTick {
		fields += fmt.Sprint(" tick=", l.state.Tick)
	}
	if l.state.HasAck {
		fields += fmt.Sprint(" ack=", l.state.Ack)
	}
	if l.verb == frame {
		return "frame"
	}
	return fmt.Sprint(l.bot, " ", map[verb]string{
		joined: "joined " + string(l.text), waiting: "waiting", input: fmt.Sprint("input ", l.number), ticked: "ticked" + fields,
		finished: "finished", refused: "refused " + string(l.text), fail: "fail " + string(l.text),
		record: fmt.Sprintf("record %s %s", l.text, ms(l.time)), count: fmt.Sprintf("count %s %d", l.text, l.number),
	}[l.verb])
}

// FuzzParse holds that a line which is accepted has values in range, and means the same when it is written out again.
func FuzzParse(f *testing.F) {
	for text := range goodLines {
		f.Add([]byte(text))
	}
	for text := range badLines {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var first, second line
		if first.parse(bytes.TrimSpace(text)) != nil {
			return
		}
		if first.verb == 0 || first.bot < 0 || min(first.time, first.state.Work) < 0 || max(first.time, first.state.Work) > 24*time.Hour {
			t.Fatalf("%q gave %+v", text, first)
		}
		if err := second.parse([]byte(write(first))); err != nil || !reflect.DeepEqual(first, second) {
			t.Fatalf("%q gave %+v, but %q gave %+v and %v", text, first, write(first), second, err)
		}
	})
}
