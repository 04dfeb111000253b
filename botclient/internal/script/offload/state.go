package offload

import (
	"fmt"
	"time"

	"github.com/arena/arena/botclient/internal/script/scan"
)

// maxTickMs keeps a time within a Duration.
const maxTickMs = 1e12

// StateRule says which messages are states, and where their numbers are.
type StateRule struct {
	Filter
	Tick, Ack, TickMs Path
}

// State is the numbers of one state, as bot.ticked takes them.
type State struct {
	Tick, Ack       int64
	HasTick, HasAck bool
	Work            time.Duration
}

// Read returns a message's numbers if it is a state. The error is for a path that leads to a value that bot.ticked would refuse.
func (r *StateRule) Read(message []byte, text bool) (s State, miss Miss, err error) {
	if miss = r.match(message, text); !miss.Matched() {
		return s, miss, nil
	}
	tick := r.get(&r.Tick)
	if r.Tick.Given() && !tick.Present() {
		return s, Miss{stage: numberMissing, name: r.Tick.Text}, nil
	}
	if s.Tick, s.HasTick, err = counter(tick, "tick", &r.Tick); err != nil {
		return s, miss, err
	}
	if s.Ack, s.HasAck, err = counter(r.get(&r.Ack), "ack", &r.Ack); err != nil {
		return s, miss, err
	}
	switch work := r.get(&r.TickMs); {
	case work.Kind == scan.Number && work.Float >= 0 && work.Float <= maxTickMs:
		s.Work = time.Duration(work.Float * float64(time.Millisecond))
	case work.Present():
		err = fmt.Errorf("the tickMs at %s is %s, and must be a time in milliseconds", r.TickMs.Text, describe(work))
	}
	return s, miss, err
}

func (r *StateRule) get(p *Path) scan.Value {
	if !p.Given() {
		return scan.Value{}
	}
	return r.Codec.Get(p.Steps)
}

func counter(v scan.Value, name string, p *Path) (n int64, has bool, err error) {
	if n, has = v.Whole(); !has && v.Present() {
		err = fmt.Errorf("the %s at %s is %s, and must be a whole number", name, p.Text, describe(v))
	}
	return n, has, err
}

// Agrees reports whether each number that the script gave bot.ticked is the one that the paths gave.
func (s State) Agrees(script State) bool {
	return (!script.HasTick || (s.HasTick && s.Tick == script.Tick)) &&
		(!script.HasAck || (s.HasAck && s.Ack == script.Ack)) &&
		(script.Work == 0 || s.Work == script.Work)
}
