// Package conn gives a bot connections that carry messages, whatever the URL's scheme.
//
// A connection is a stack of layers on one socket. The table in schemes.go lists the layers of
// each scheme. All of them run on the bot's loop and timers, so an open connection has no goroutine.
package conn

import (
	"errors"
	"fmt"
	"time"

	"github.com/arena/arena/botclient/internal/swarm"
)

// MaxMessage is the longest message that a bot sends or takes, in bytes.
const MaxMessage = 1 << 20

var errTooLong = swarm.GeneratorError{
	Cause:  fmt.Sprintf("a message over the limit of %d bytes", MaxMessage),
	Remedy: "that is arena's limit, and no fault of the server",
}

// The close codes of RFC 6455 that every scheme uses.
const (
	NormalClosure   = 1000
	AbnormalClosure = 1006 // the connection ended without a code
)

// Message is what a connection carries. Data is valid only during the call that gets it.
type Message struct {
	Data       []byte
	At         time.Duration // when it arrived; unset in a message to send
	Text       bool
	Unreliable bool
	Channel    uint8
}

// Handler hears about one connection, on its bot's loop. After Close it hears nothing more.
type Handler interface {
	Opened()
	Received(Message)
	// Closed says why the connection could not be opened, or why it is over.
	Closed(err error)
}

// CloseError is a close in good order by the server, with the code and reason that it gave.
type CloseError struct {
	Code   int
	Reason string
	Cause  error // the same in the protocol's own words, and without secrets
}

func (e CloseError) Error() string { return e.Cause.Error() }
func (e CloseError) Unwrap() error { return e.Cause }

// CloseStatus returns the code and reason of the error that a Handler's Closed got.
func CloseStatus(err error) (code int, reason string) {
	if closed, ok := errors.AsType[CloseError](err); ok {
		return closed.Code, closed.Reason
	}
	return AbnormalClosure, ""
}

// Conn is one connection of one bot.
type Conn struct {
	Path swarm.Path

	session    *swarm.Session
	handler    Handler
	top        sender
	open       bool
	closed     bool
	ownFraming bool
	socket     socket

	link       *simulated // nil unless a network is simulated
	client     *Client
	timeout    *swarm.Timer // of the opening
	protocol   string
	extensions string
	reliable   reliableClient // of enet:// or kcp2k://
}

// Send sends a message of at most the scheme's Limit. A connection that is not open discards it.
func (c *Conn) Send(m Message) {
	if c.open {
		c.session.Meter.Sent(0, 1)
		if c.link != nil {
			c.link.noteMessage()
		}
		c.top.Send(m)
	}
}

// Close ends the connection in good order. The code and reason reach the server where the scheme has a place for them.
func (c *Conn) Close(code int, reason string) {
	if !c.closed {
		c.open, c.closed = false, true
		c.timeout.Stop()
		c.client.forget(c)
		c.top.Close(code, reason)
	}
}

// Protocol returns the subprotocol that a WebSocket server chose, if any.
func (c *Conn) Protocol() string { return c.protocol }

// Extensions returns the extensions that a WebSocket server chose, as it wrote them.
func (c *Conn) Extensions() string { return c.extensions }

// gate is a Conn as its top layer sees it. It lets nothing through after Close.
type gate Conn

func (g *gate) Opened() {
	if !g.closed {
		g.open = true
		g.timeout.Stop()
		g.session.Meter.Connected()
		g.handler.Opened()
	}
}

func (g *gate) Received(m Message) {
	if g.closed {
		return
	}
	if !g.ownFraming {
		g.session.Meter.Received(0, 1)
	}
	g.session.InHand = &g.Path
	if g.link != nil {
		g.link.handOver(m, g.handler)
	} else {
		g.handler.Received(m)
	}
}

// Closed ends the session for an error of the generator's, so that no driver can take that for the server's doing.
func (g *gate) Closed(err error) {
	if g.closed {
		return
	}
	(*Conn)(g).Close(NormalClosure, "")
	if _, own := errors.AsType[swarm.GeneratorError](err); own {
		g.session.Fail(err)
	} else {
		g.handler.Closed(err)
	}
}
