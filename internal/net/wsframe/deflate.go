package wsframe

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/gobwas/ws"
	"github.com/klauspost/compress/flate"
)

// DeflateOffer is how browsers offer permessage-deflate.
const DeflateOffer = "permessage-deflate; client_max_window_bits"

const (
	minWindowBits, maxWindowBits = 8, 15

	syncMarker = "\x00\x00\xff\xff"     // ends each compressed message, and is left out on the wire
	finalBlock = "\x01\x00\x00\xff\xff" // an empty one, which makes the reader stop there
)

// Deflate is a client's end of permessage-deflate (RFC 7692).
//
// All connections share the compressors and decompressors. One keeps only the end of what the
// server has sent, up to 32 KiB. It compresses each of its own messages without the earlier ones.
type Deflate struct {
	serverWindow int // how far back the server may refer to earlier messages; 0 without context takeover
	clientWindow int
	history      []byte
}

// ParseDeflate reads the Sec-WebSocket-Extensions of a server's response.
func ParseDeflate(extensions string) (*Deflate, error) {
	d := &Deflate{serverWindow: 1 << maxWindowBits, clientWindow: 1 << maxWindowBits}
	parts := strings.Split(extensions, ";")
	valid, takeover := strings.TrimSpace(parts[0]) == "permessage-deflate", true
	for _, parameter := range parts[1:] {
		name, value, _ := strings.Cut(parameter, "=")
		name = strings.TrimSpace(name)
		bits, _ := strconv.Atoi(strings.Trim(value, ` "`))
		isBits := minWindowBits <= bits && bits <= maxWindowBits
		switch {
		case name == "client_no_context_takeover":
		case name == "server_no_context_takeover":
			takeover = false
		case name == "client_max_window_bits" && isBits:
			d.clientWindow = 1 << bits
		case name == "server_max_window_bits" && isBits:
			d.serverWindow = 1 << max(bits, minWindowBits+1) // zlib uses 9 bits when it is asked for 8
		default:
			valid = false
		}
	}
	if !valid {
		return nil, fmt.Errorf("the server chose the extension %.80q, and arena speaks only RFC 7692's permessage-deflate", extensions)
	}
	if !takeover {
		d.serverWindow = 0
	}
	return d, nil
}

// workspace is what one message needs while it is compressed or inflated.
type workspace struct {
	in, out  bytes.Buffer
	inflater io.ReadCloser
	limited  io.LimitedReader
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func (w *workspace) release() {
	w.in.Reset()
	w.out.Reset()
	workspaces.Put(w)
}

// Append adds a client's message to dst.
func (d *Deflate) Append(dst []byte, m Message) []byte {
	op := ws.OpBinary
	if m.Text {
		op = ws.OpText
	}
	if len(m.Data) > d.clientWindow && d.clientWindow < 1<<maxWindowBits {
		return Client.appendFrame(dst, op, m.Data) // the compressor could refer further back than the server allows
	}
	w := workspaces.Get().(*workspace)
	defer w.release()
	_ = flate.StatelessDeflate(&w.out, m.Data, false, nil) // a Buffer takes every write
	const rsv1 = 0x40
	start := len(dst)
	dst = Client.appendFrame(dst, op, bytes.TrimSuffix(w.out.Bytes(), []byte(syncMarker)))
	dst[start] |= rsv1
	return dst
}

// Inflate calls handle with a compressed message's contents, or returns a [Violation]. It never inflates much more than limit bytes.
func (d *Deflate) Inflate(m Message, limit int, handle func(Message)) error {
	w := workspaces.Get().(*workspace)
	defer w.release()
	w.in.Write(m.Data)
	w.in.WriteString(syncMarker + finalBlock)
	if w.inflater == nil {
		w.inflater = flate.NewReader(&w.in)
	}
	_ = w.inflater.(flate.Resetter).Reset(&w.in, d.history) // never fails
	w.limited = io.LimitedReader{R: w.inflater, N: int64(limit) + 1}
	_, err := w.out.ReadFrom(&w.limited)
	data := w.out.Bytes()
	switch {
	case len(data) > limit:
		return tooBig(limit)
	case err != nil:
		return Violation{ws.StatusInvalidFramePayloadData, "a compressed message does not inflate"}
	case m.Text && !utf8.Valid(data):
		return errNotUTF8
	}
	d.remember(data)
	handle(Message{Text: m.Text, Data: data})
	return nil
}

// remember keeps at least the last window of bytes. The slack saves moving them for each message.
func (d *Deflate) remember(data []byte) {
	data = data[max(0, len(data)-d.serverWindow):]
	most := d.serverWindow + d.serverWindow/4
	if len(d.history)+len(data) > most {
		kept := d.history[len(d.history)+len(data)-d.serverWindow:]
		d.history = d.history[:copy(d.history, kept)]
	}
	if needed := len(d.history) + len(data); needed > cap(d.history) {
		d.history = append(make([]byte, 0, min(2*needed, most)), d.history...)
	}
	d.history = append(d.history, data...)
}
