package conformance

import (
	"bufio"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/arena/arena/proto"
)

// fake is a second implementation of the core protocol, which shares only the
// codec with arena's server, and has a switch for each way to get it wrong.
type fake struct {
	fault    string
	tickRate int
	seats    int

	mu      sync.Mutex
	random  *rand.Rand
	tick    uint32
	lastID  uint16
	players []*seat
	coins   map[string][]proto.Coin // by room
}

type seat struct {
	conn    net.Conn
	room    string
	id      uint16
	score   uint16
	x, y    float64
	pending []proto.Input
	newest  uint32
	applied proto.Input
	credit  float64 // the frames that it may still send
}

func newFake(fault string) *fake {
	return &fake{fault: fault, tickRate: 20, seats: 100, random: rand.New(rand.NewPCG(1, 2)), coins: map[string][]proto.Coin{}}
}

// pick returns wrong if fault is the one that is switched on.
func pick[T any](f *fake, fault string, wrong, right T) T {
	if f.fault == fault {
		return wrong
	}
	return right
}

// serve runs until the listener is closed and every client has gone.
func (f *fake) serve(listener net.Listener) {
	var all sync.WaitGroup
	defer all.Wait()
	stop := make(chan struct{})
	defer close(stop)
	all.Go(func() {
		period := time.Second / time.Duration(f.tickRate)
		for beat := time.Tick(pick(f, "drifts by 3%", period*103/100, period)); ; {
			select {
			case <-beat:
				f.step()
			case <-stop:
				return
			}
		}
	})
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		all.Go(func() { f.attend(conn) })
	}
}

func (f *fake) attend(conn net.Conn) {
	defer conn.Close()
	p := &seat{conn: conn, credit: pick(f, "allows a small burst", 500.0, 1000)}
	reason := f.readAll(p)
	f.mu.Lock()
	f.players = slices.DeleteFunc(f.players, func(other *seat) bool { return other == p })
	f.mu.Unlock()
	if reason != proto.ReasonLeft {
		farewell := proto.Close{Reason: reason, Text: "\x1b[2J"}.Append(nil)
		_, _ = conn.Write(slices.Repeat(farewell, pick(f, "closes twice", 2, 1)))
	}
	if p.id != 0 {
		time.Sleep(pick(f, "tells of a leaver late", 300*time.Millisecond, 0))
		f.tell(p.room, proto.PlayerLeft{ID: p.id, Reason: pick(f, "says everyone left", proto.ReasonLeft, reason)})
	}
	if f.fault != "resets" {
		_ = conn.(interface{ CloseWrite() error }).CloseWrite()
		_ = conn.SetReadDeadline(time.Now().Add(pick(f, "lingers for a minute", time.Minute, time.Second)))
		_, _ = io.Copy(io.Discard, conn)
	}
}

func (f *fake) tell(room string, left proto.PlayerLeft) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, p := range f.players {
		if p.room == room && f.fault != "never tells of a leaver" {
			_, _ = p.conn.Write(left.Append(nil))
		}
	}
}

// eachRead is a reader that does something before each read.
type eachRead struct {
	io.Reader
	before func()
}

func (r eachRead) Read(into []byte) (int, error) { r.before(); return r.Reader.Read(into) }

// readAll returns why the connection must end.
func (f *fake) readAll(p *seat) proto.Reason {
	renew := func() {
		limit := pick(f, "times out early", 8*time.Second, 10*time.Second)
		if f.fault == "waits for ever for Join" && p.id == 0 || f.fault == "waits for ever after Join" && p.id != 0 {
			limit = time.Hour
		}
		_ = p.conn.SetReadDeadline(time.Now().Add(limit))
	}
	reader := bufio.NewReader(eachRead{p.conn, pick(f, "counts any byte as activity", renew, func() {})})
	for renew(); ; pick(f, "times out from Join", func() {}, renew)() {
		if _, err := reader.Peek(1); err == nil && f.fault == "takes a read for a frame" && reader.Buffered() < headerSize {
			return proto.ReasonMalformed
		}
		frame, err := proto.ReadFrame(reader, pick(f, "waits for a long frame", proto.MaxServerFrame, proto.MaxClientFrame))
		switch {
		case errors.Is(err, os.ErrDeadlineExceeded):
			return proto.ReasonIdle
		case errors.Is(err, proto.ErrMalformed):
			return proto.ReasonMalformed
		case err != nil:
			return proto.ReasonLeft
		}
		if f.fault == "drops the rest of a read" {
			_, _ = reader.Discard(reader.Buffered())
		}
		if reason := f.handle(p, frame); reason != fine {
			return reason
		}
	}
}

const fine = proto.Reason(255)

func (f *fake) handle(p *seat, frame proto.Frame) proto.Reason {
	f.mu.Lock()
	defer f.mu.Unlock()
	p.credit--
	if p.credit < 0 && f.fault != "allows any flood" {
		return proto.ReasonFlood
	}
	switch {
	case frame.Type == proto.TypeJoin && p.id == 0:
		return f.join(p, frame.Body)
	case frame.Type == proto.TypeJoin:
		return pick(f, "ignores a second Join", fine, proto.ReasonMalformed)
	case frame.Type != proto.TypeInput:
		return pick(f, "skips unknown types", fine, proto.ReasonMalformed)
	case p.id == 0:
		return pick(f, "ignores an early Input", fine, proto.ReasonMalformed)
	}
	var input proto.Input
	if input.Decode(frame.Body) != nil {
		if len(frame.Body) < 5 {
			return pick(f, "ignores a short Input", fine, proto.ReasonMalformed)
		}
		return pick(f, "ignores a long Input", fine, proto.ReasonMalformed)
	}
	fresh := input.Seq > p.newest || f.fault == "takes a repeated seq" && input.Seq == p.newest || f.fault == "takes any seq"
	switch {
	case !fresh:
		return pick(f, "closes on an old seq", proto.ReasonMalformed, fine)
	case input.Keys.Valid() || f.fault == "masks bad keys":
		p.newest, p.pending = input.Seq, append(p.pending, input)
	case f.fault == "spends the seq of bad keys":
		p.newest = input.Seq
	}
	return fine
}

func (f *fake) join(p *seat, body []byte) proto.Reason {
	var join proto.Join
	err := join.Decode(body)
	switch {
	case errors.Is(err, proto.ErrVersion):
		return pick(f, "calls another version malformed", proto.ReasonMalformed, proto.ReasonVersion)
	case err != nil && (f.fault != "takes any name" || join.Validate() == nil), f.fault == "counts a name's bytes" && len(join.Name) > 32:
		return proto.ReasonMalformed
	case join.Token != pick(f, "wants a token", "secret", ""):
		return proto.ReasonDenied
	case strings.Contains(strings.TrimPrefix(join.Room, "coins/"), "/") && f.fault != "has every game":
		return proto.ReasonUnknownGame
	case len(f.players) == f.seats:
		return proto.ReasonCapacity
	case f.fault == "never answers":
		return fine
	}
	p.room = pick(f, "has one room", "", strings.TrimPrefix(join.Room, pick(f, "keeps coins/ apart", "", "coins/")))
	for len(f.coins[p.room]) < pick(f, "has 9 coins", 9, 10) {
		f.coins[p.room] = append(f.coins[p.room], f.newCoin())
	}
	roommates := len(f.view(p.room))
	f.lastID++
	p.id = pick(f, "reuses ids", uint16(roommates+1), pick(f, "has one id", 1, f.lastID))
	p.x, p.y = float64(f.random.IntN(side+1)), float64(f.random.IntN(side+1))
	f.players = append(f.players, p)
	height := pick[uint16](f, "is not square", 800, side)
	welcome := proto.Welcome{ID: p.id, TickRate: uint8(f.tickRate), Width: side, Height: height, Room: p.room}
	_, _ = p.conn.Write(welcome.Append(frame(0xfe))) // after a type that clients must skip
	return fine
}

func (f *fake) step() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.tick++
	var highestAck uint32
	for _, p := range f.players {
		p.credit = min(p.credit+pick(f, "allows 5 frames a tick", 5.0, 10), pick(f, "allows a small burst", 500.0, 1000))
		for range pick(f, "moves for each Input", max(1, len(p.pending)), 1) {
			f.apply(p)
			f.move(p)
		}
		f.collect(p)
		highestAck = max(highestAck, p.applied.Seq)
	}
	for _, p := range f.players {
		state := proto.State{Tick: f.tick, Ack: pick(f, "shares one ack", highestAck, p.applied.Seq), Players: f.view(p.room)}
		state.Coins = slices.DeleteFunc(slices.Clone(f.coins[p.room]), func(coin proto.Coin) bool {
			return f.fault == "has a view radius" && p.distance(coin) > 400
		})
		if f.fault != "skips a State" || f.tick%30 != 0 {
			_, _ = p.conn.Write(state.Append(nil))
		}
	}
}

func (f *fake) apply(p *seat) {
	switch {
	case len(p.pending) == 0:
		p.applied.Keys = pick(f, "forgets keys", 0, p.applied.Keys)
	case f.fault == "queues Inputs":
		p.applied, p.pending = p.pending[0], p.pending[1:]
	default:
		p.applied, p.pending = p.pending[pick(f, "applies the oldest Input", 0, len(p.pending)-1)], nil
	}
}

func (f *fake) move(p *seat) {
	var dx, dy float64
	for bit, push := range [][2]float64{{0, -1}, {0, 1}, {-1, 0}, {1, 0}} {
		if p.applied.Keys&(1<<bit) != 0 {
			dx, dy = pick(f, "lets right beat left", push[0], dx+push[0]), dy+push[1]
		}
	}
	step := pick(f, "is 2% fast", 204.0, 200) / float64(f.tickRate)
	if dx != 0 && dy != 0 && f.fault != "is fast on diagonals" {
		step /= math.Sqrt2
	}
	p.x = max(0, min(p.x+dx*step, pick(f, "has no right wall", 60000.0, side)))
	p.y = max(0, min(p.y+dy*step*pick(f, "has y upward", -1.0, 1), pick(f, "excludes an edge", side-1.0, side)))
}

func (f *fake) view(room string) (players []proto.Player) {
	for _, p := range f.players {
		if p.room == room {
			players = append(players, proto.Player{ID: p.id, X: uint16(math.Round(p.x)), Y: uint16(math.Round(p.y)), Score: p.score})
		}
	}
	return players
}

func (f *fake) newCoin() proto.Coin {
	return proto.Coin{X: pick(f, "has coins outside", side+1, uint16(f.random.IntN(side+1))), Y: uint16(f.random.IntN(side + 1))}
}

func (p *seat) distance(coin proto.Coin) float64 {
	return math.Hypot(p.x-float64(coin.X), p.y-float64(coin.Y))
}

func (f *fake) collect(p *seat) {
	for i, coin := range f.coins[p.room] {
		if p.distance(coin) <= pick(f, "has a short reach", 8, pick(f, "has a long reach", 32.0, 20)) {
			p.score += pick[uint16](f, "never scores", 0, 1)
			f.coins[p.room][i] = pick(f, "leaves a taken coin", coin, f.newCoin())
		}
	}
}
