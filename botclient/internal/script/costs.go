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

// costPhrases say where the generator's time went. Each takes the script's name.
var costPhrases = [handlerCount]string{
	inOnStart:   "onStart in %s",
	inOnInput:   "onInput in %s",
	inOnState:   "onState in %s",
	inOnMessage: "onMessage in %s",
	inOnClose:   "onClose in %s",
	inOnStop:    "onStop in %s",
	inWebSocket: "the WebSocket handlers of %s, with the SDK behind them",
	inAnswer:    "the code of %s that follows a fetch or a connect",
	inTimer:     "the timers of %s",
}

// costs adds up the time that a runtime's calls take, so that a generator that falls behind can say why.
type costs struct {
	file     string
	spent    [handlerCount]time.Duration // since the last report
	reported time.Duration

	native, offloadsStates, offloadsInputs bool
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
			session.Meter.Spent(fmt.Sprintf(costPhrases[h], c.file)+"; "+c.remedy(handler(h)), spent)
		}
	}
	clear(c.spent[:])
}

// remedy says how to make a handler cheaper, given what the script already offloads.
func (c *costs) remedy(h handler) string {
	const ownClient = "run your own client with --exec"
	handlesStates := h == inOnMessage || h == inWebSocket
	switch {
	case h == inOnState:
		return "it is cheaper to read the players and coins on only some states"
	case h == inOnInput && c.native:
		return "it is cheaper to decide less often than on each input"
	case h == inOnInput && !c.offloadsInputs:
		return "with bot.offload, arena repeats the latest input and runs onInput only twice a second. If each input must differ, " + ownClient
	case handlesStates && !c.offloadsStates:
		return "with bot.offload, arena measures the states and the script gets only two a second. If it needs every state, " + ownClient
	case handlesStates || h == inOnInput:
		return "lower bot.offload's rate, or " + ownClient
	case h == inTimer:
		return "run them less often, or " + ownClient
	default:
		return "it is cheaper to do what all bots share once, at the top level, and to spread the joins with a scenario's ramp"
	}
}
