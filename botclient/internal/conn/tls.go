package conn

import (
	"crypto/tls"
	"errors"
	"sync"
)

const maxRecord = 16 << 10

var plaintexts = sync.Pool{New: func() any { return new([maxRecord]byte) }}

// tlsClient is the layer that speaks TLS. Past the handshake it never blocks, so it runs on the loop.
type tlsClient struct {
	handshaker
	tls     *tls.Conn
	records buffers
}

func newTLS(r *request) layer {
	t := &tlsClient{}
	t.tls = tls.Client(&t.records, r.session.Dialer.TLS(r.url.Hostname()))
	return t
}

func (t *tlsClient) Opened() {
	var err error
	t.shake(t, &t.records, func() { err = t.tls.Handshake() }, func() ([]byte, error) { return nil, err })
}

func (t *tlsClient) Received(m Message) {
	if t.handshake != nil {
		t.handshake.received(m)
		return
	}
	plaintext := plaintexts.Get().(*[maxRecord]byte)
	defer plaintexts.Put(plaintext)
	t.records.in = m.Data
	var err error
	for err == nil && !t.conn.closed {
		var n int
		n, err = t.tls.Read(plaintext[:])
		if n > 0 {
			m.Data = plaintext[:n]
			t.above.Received(m)
		}
	}
	t.records.in = nil
	t.records.flush(t.below) // a read may answer a key update
	if err != nil && !errors.Is(err, errWouldBlock) {
		t.above.Closed(err)
	}
}

func (t *tlsClient) Send(m Message) {
	_, _ = t.tls.Write(m.Data) // fails only after an error that a read has reported
	t.records.flush(t.below)
}

func (t *tlsClient) Close(code int, reason string) {
	if t.established {
		_ = t.tls.CloseWrite()
		t.records.flush(t.below)
	}
	t.handshaker.Close(code, reason)
}
