package pipenet

import (
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"testing/synctest"
	"time"
)

func TestBuffersDeadlinesAndHalfClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := Listen()
		l.Buffer = 4
		client, _ := l.Dial(t.Context(), "", "")
		server, _ := l.Accept()

		_ = client.SetWriteDeadline(time.Now().Add(time.Second))
		if n, err := client.Write([]byte("abcdef")); n != 4 || !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("a write past the buffer took %d bytes, %v", n, err)
		}
		_ = client.(*Conn).CloseWrite()
		if data, err := io.ReadAll(server); string(data) != "abcd" || err != nil {
			t.Errorf("the server read %q, %v", data, err)
		}
		go func() {
			_, _ = server.Write([]byte("still open"))
			_ = server.Close()
		}()
		if data, err := io.ReadAll(client); string(data) != "still open" || err != nil {
			t.Errorf("the client read %q, %v", data, err)
		}

		_ = l.Close()
		if _, err := l.Dial(t.Context(), "", ""); !errors.Is(err, net.ErrClosed) {
			t.Errorf("a dial after Close: %v", err)
		}
	})
}
