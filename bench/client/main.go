// Client stands in for a game's own client under "arena bots --exec". It has no server: it reports a steady 20 states
// and 20 inputs a second for each of its bots, so that the benchmark sees only what arena spends on them.
package main

import (
	"flag"
	"fmt"
	"log"
	"net"
	"os"
	"strconv"
	"time"
)

const (
	tickRate   = 20
	roomSize   = 20
	batchBytes = 2000
)

func main() {
	batch := flag.Bool("batch", false, "put several lines in a datagram, as the Node reporter does")
	framesPerTick := flag.Int("frames", 3, "how many frames it runs in each tick")
	flag.Parse()
	first, _ := strconv.Atoi(os.Getenv("ARENA_INDEX"))
	count, _ := strconv.Atoi(os.Getenv("ARENA_COUNT"))
	events, err := net.Dial("udp", os.Getenv("ARENA_EVENTS"))
	if err != nil {
		log.Fatal(`run this with "arena bots --exec": `, err)
	}
	var pending []byte
	flush := func() {
		_, _ = events.Write(pending) // arena sees for itself what is missing
		pending = pending[:0]
	}
	report := func(format string, args ...any) {
		if pending = fmt.Appendf(pending, format+"\n", args...); !*batch || len(pending) > batchBytes {
			flush()
		}
	}

	for bot := first; bot < first+count; bot++ {
		report("%d joined room %d", bot, bot/roomSize)
	}
	began := time.Now()
	for frame := 0; ; frame++ {
		report("frame")
		for bot := first; bot < first+count; bot++ {
			if tick := frame / *framesPerTick; frame%*framesPerTick == bot/roomSize%*framesPerTick {
				report("%d ticked tick=%d ack=%d tickMs=0.7", bot, tick, tick)
				report("%d input %d", bot, tick+1)
			}
		}
		if len(pending) > 0 {
			flush()
		}
		time.Sleep(time.Until(began.Add(time.Duration(frame+1) * time.Second / time.Duration(tickRate**framesPerTick))))
	}
}
