package conn_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"testing"
	"time"

	"github.com/arena/arena/internal/testkit/testtool"
	"github.com/arena/arena/reports"
)

// secure puts a server inside TLS, with a certificate that nobody trusts.
func secure(t *testing.T, version uint16, inner server) server {
	public, private, _ := ed25519.GenerateKey(nil)
	certificate, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, public, private)
	if err != nil {
		t.Fatal(err)
	}
	config := &tls.Config{MaxVersion: version, Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}}}
	return func(l net.Listener) { inner(tls.NewListener(l, config)) }
}

var echo = raw(func(conn net.Conn) { _, _ = io.Copy(conn, conn) })

func TestTLSCarriesMessagesOfManyRecords(t *testing.T) {
	for _, version := range []uint16{tls.VersionTLS12, tls.VersionTLS13} {
		trial{server: secure(t, version, echo), source: `
			async function onStart(bot) {
				await bot.connect("tls://" + bot.addr, {framing: "varint"});
				for (const n of [0, 1, 200, 100000]) bot.send(new Uint8Array(n).fill(n % 251));
			}
			function onMessage(bot, data) { console.log(data.length, data.every(b => b === data.length % 251)); }`,
		}.run(t).logs("0 true", "1 true", "200 true", "100000 true")
	}
}

func TestTLSSaysWhenTheServerSpeaksNone(t *testing.T) {
	plain := raw(func(conn net.Conn) { _, _ = conn.Write([]byte("hello, player\n")) })
	source := `function onStart(bot) { return bot.connect("tls://" + bot.addr, {framing: "line"}); }`
	trial{server: plain, source: source}.run(t).is(reports.Fail, "does not look like a TLS handshake")
}

func ticked(options string) string {
	return fmt.Sprintf(`async function onStart(bot) { await bot.connect("tcp://" + bot.addr, %s); bot.joined(); }
		function onMessage(bot) { bot.ticked(); }`, options)
}

func TestTheWrongFramingIsNotBlamedOnTheServer(t *testing.T) {
	countsItself := raw(func(conn net.Conn) {
		every(50*time.Millisecond, conn, func(tick int) []byte { return fmt.Appendf([]byte{14, 0}, "state %6d", tick) })
	})
	trial{server: countsItself, source: ticked(`{framing: "u16le", lengthIncludesItself: true}`)}.run(t).is(reports.Pass)
	for _, wrong := range []string{"u16le", "u16be", "u32be", "line", "varint"} {
		source := ticked(`{framing: "` + wrong + `"}`)
		r := trial{server: countsItself, source: source}.run(t).is(reports.Invalid, `{framing: "u16le", lengthIncludesItself: true}`)
		if len(r.Notes) > 0 {
			t.Errorf("%s: the finding names the framing, and so need no notes: %q", wrong, r.Notes)
		}
	}
}

func TestAServerThatWritesLengthAndBodyApartKeepsItsFraming(t *testing.T) {
	apart := raw(func(conn net.Conn) {
		every(25*time.Millisecond, conn, func(half int) []byte { return [][]byte{[]byte("state\n"), {0, 0, 0, 6}}[half%2] })
	})
	if r := (trial{server: apart, source: ticked(`{framing: "u32be"}`)}).run(t).is(reports.Pass); len(r.Notes) > 0 {
		t.Errorf("notes: %q", r.Notes)
	}
}

func TestAMessageOverArenasLimitIsNotTheServersFault(t *testing.T) {
	huge := raw(func(conn net.Conn) { _, _ = conn.Write(binary.BigEndian.AppendUint32(nil, 1<<20+1)) })
	trial{server: huge, source: ticked(`{framing: "u32be"}`)}.run(t).is(reports.Invalid, "over the limit of 1048576 bytes", "arena's limit")
}

func TestAnEmptyDatagramIsAMessage(t *testing.T) {
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	go func() {
		if n, from, err := socket.ReadFrom(make([]byte, 9)); err == nil && n == 0 {
			_, _ = socket.WriteTo(nil, from)
		}
	}()
	runLive(t, socket.LocalAddr().String(), `async function onStart(bot) { await bot.connect("udp://" + bot.addr); bot.send([]); }
		function onMessage(bot, data) { console.log(data.length); console.log("done"); }`).logs("0", "done")
}

func TestAClosedUDPPortRefusesTheConnection(t *testing.T) {
	testtool.NeedUDPRefusals(t)
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_ = socket.Close()
	source := `async function onStart(bot) { await bot.connect("udp://" + bot.addr); bot.send("a"); bot.send("b"); }`
	runLive(t, socket.LocalAddr().String(), source).is(reports.Fail, "connection refused")
}
