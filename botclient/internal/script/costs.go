package script

import (
	"fmt"
	"time"

	"github.com/arena/arena/botclient/internal/swarm"
)

// handler is the part of a script that a call runs.
type handler uint8

const (
	inOnStart handler = iota
	inOnInput
	inOnState
	inOnMessage
	inOnClose
	inOnStop
	inWebSocket
	inAnswer
	inTimer
	handlerCount
)

const (
	readLess  = "it is cheaper to read only the fields that the bot needs, decoded by JSON.parse, msgpack or an imported .proto"
	setUpOnce = "it is cheaper to do what all bots share once, at the top level, and to spread the joins with a scenario's ramp"
)

// costPhrases end the verdict's sentence on where the generator's time went. Each takes the script's name.
var costPhrases = [handlerCount]string{
	inOnStart:   "onStart in %s; " + setUpOnce,
	inOnInput:   "onInput in %s; it is cheaper to decide less often than on each input, and to reuse an encoded message",
	inOnState:   "onState in %s; it is cheaper to read the players and coins on only some states",
	inOnMessage: "onMessage in %s; " + readLess,
	inOnClose:   "onClose in %s; " + setUpOnce,
	inOnStop:    "onStop in %s; " + setUpOnce,
	inWebSocket: "the WebSocket handlers of %s, with the SDK behind them; bot.connect and an onMessage that reads only the tick are cheaper",
	inAnswer:    "the code of %s that follows a fetch or a connect; " + setUpOnce,
	inTimer:     "the timers of %s; it is cheaper to run them less often",
}

// costs adds up the time that a runtime's calls take, so that a generator that falls behind can say why.
type costs struct {
	file     string
	spent    [handlerCount]time.Duration // since the last report
	reported time.Duration
}

func (c *costs) add(session *swarm.Session, h handler, began time.Duration) {
	now := session.Now()
	c.spent[h] += now - began
	if now-c.reported >= time.Second && !session.Ended() {
		c.reported = now
		c.report(session)
	}
}

func (c *costs) report(session *swarm.Session) {
	for h, spent := range c.spent {
		if spent > 0 {
			session.Meter.Spent(fmt.Sprintf(costPhrases[h], c.file), spent)
		}
	}
	clear(c.spent[:])
}
