package conn

// sender is a layer as the one above sees it.
type sender interface {
	// Send must copy what it keeps of the message.
	Send(Message)
	// Close is called once, whoever ended the connection, and even if it never opened.
	// A layer says its goodbye, stops its timers, and then closes the layer below.
	Close(code int, reason string)
}

// layer is one protocol in a connection's stack. It is the Handler of the layer below, and the sender of the one above.
// A layer with a handshake passes Opened on when that is done. One that fails calls Closed on the layer above.
type layer interface {
	Handler
	sender
	attach(c *Conn, below sender, above Handler)
}

// wrapper makes a layer for a new connection. It returns nil if the options call for none.
type wrapper func(*request) layer

// passthrough is the layer that changes nothing. The others embed it.
type passthrough struct {
	conn  *Conn
	below sender
	above Handler
}

func (p *passthrough) attach(c *Conn, below sender, above Handler) { *p = passthrough{c, below, above} }

func (p *passthrough) Opened()                       { p.above.Opened() }
func (p *passthrough) Received(m Message)            { p.above.Received(m) }
func (p *passthrough) Closed(err error)              { p.above.Closed(err) }
func (p *passthrough) Send(m Message)                { p.below.Send(m) }
func (p *passthrough) Close(code int, reason string) { p.below.Close(code, reason) }

// stack joins a connection's socket, its layers from the bottom up, and its handler.
func (c *Conn) stack(layers []layer) {
	c.top, c.socket.above = &c.socket, (*gate)(c)
	for i, l := range layers {
		var above Handler = (*gate)(c)
		if i+1 < len(layers) {
			above = layers[i+1]
		}
		l.attach(c, c.top, above)
		c.top = l
	}
	if len(layers) > 0 {
		c.socket.above = layers[0]
	}
}
