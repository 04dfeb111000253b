package conn

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/arena/arena/botclient/internal/conn/enet"
	"github.com/arena/arena/botclient/internal/conn/kcp2k"
	"github.com/arena/arena/internal/net/dial"
)

const maxDatagram = 65507

var (
	streamOptions    = []string{"framing", "lengthIncludesItself"}
	webSocketOptions = []string{"headers", "protocols", "compress"}
	enetOptions      = []string{"channels", "data"}
)

// schemes has a row for each kind of URL that a bot can connect to.
var schemes = []Scheme{
	{Name: "ws", limit: MaxMessage, Options: webSocketOptions, layers: []wrapper{newWebSocket}},
	{Name: "wss", limit: MaxMessage, Options: webSocketOptions, layers: []wrapper{newTLS, newWebSocket}},
	{Name: "tcp", Stream: true, Options: streamOptions, layers: []wrapper{newFramer}},
	{Name: "tls", Stream: true, Options: streamOptions, layers: []wrapper{newTLS, newFramer}},
	{Name: "udp", carrier: datagrams, limit: maxDatagram},
	{Name: "enet", carrier: reliableDatagrams, limit: enet.MaxMessage, Options: enetOptions, Channels: true,
		layers: []wrapper{newENet}},
	{Name: "kcp2k", carrier: reliableDatagrams, limit: kcp2k.MaxReliable, Channels: true, layers: []wrapper{newKCP2K}},
}

// carrier says what a lost packet does to a connection's messages.
type carrier uint8

const (
	stream            carrier = iota // TCP: they are only late
	datagrams                        // plain UDP: they are gone
	reliableDatagrams                // ENet or KCP: they are gone, or are sent again and hold up those behind them
)

// Scheme is one kind of URL.
type Scheme struct {
	Name     string
	Options  []string // the ones that it takes, as a script spells them
	Stream   bool     // it has no messages of its own, and so needs a framing
	Channels bool     // a message has a channel, and may be unreliable

	carrier carrier
	isHTTP  bool
	limit   int       // of a message, unless a framing sets that
	layers  []wrapper // from the socket up
}

// Options set a connection up. A scheme ignores those that it does not take.
type Options struct {
	Framing              string
	LengthIncludesItself bool
	// OwnFraming is for a handler that cuts its own messages out of what it gets, and counts those as traffic.
	OwnFraming bool

	Header        http.Header
	Protocols     []string
	Compress      bool // offer permessage-deflate
	NeedsProtocol bool // see dial.Handshake

	Channels int    // how many to ask an ENet server for; 0 for the default
	Data     uint32 // sent with ENet's connect
}

// Lookup returns the scheme of that name, or nil.
func Lookup(name string) *Scheme {
	if i := slices.IndexFunc(schemes, func(s Scheme) bool { return s.Name == name }); i >= 0 {
		return &schemes[i]
	}
	return nil
}

// SchemeNames lists the schemes.
func SchemeNames() (names []string) {
	for _, s := range schemes {
		names = append(names, s.Name)
	}
	return names
}

// OptionNames lists the options that some scheme takes.
func OptionNames() (names []string) {
	for _, s := range schemes {
		names = append(names, s.Options...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Takes reports whether an option means anything to the scheme.
func (s *Scheme) Takes(option string) bool { return slices.Contains(s.Options, option) }

// Check says, in words for a script's author, why a URL of this scheme cannot be opened with these options.
func (s *Scheme) Check(u *url.URL, o Options) error {
	if port, err := strconv.ParseUint(dial.Port(u), 10, 16); err != nil || port == 0 {
		return fmt.Errorf("bot.connect's URL needs a port from 1 to 65535, as in %s://127.0.0.1:7777", s.Name)
	}
	if s.Stream {
		return checkFraming(s.Name, o)
	}
	return nil
}

// Limit returns the length of the longest message that can be sent, for options that have passed Check.
func (s *Scheme) Limit(o Options) int {
	if s.Stream {
		return framingOf(o).limit()
	}
	return s.limit
}
