package secret

import "testing"

func TestRedacted(t *testing.T) {
	for address, want := range map[string]string{
		"127.0.0.1:7777":                  "127.0.0.1:7777",
		"wss://me:secret@host/ws?t=a@b":   "wss://host/ws",
		"ws://me:sec/ret@host:80/ws":      "ws://host:80/ws",
		"nats://me:sec?ret@host:4222":     "nats://host:4222",
		"nats://secret@a,nats://secret@b": "nats://a,nats://b",
	} {
		if got := Redacted(address); got != want {
			t.Errorf("%s gives %s, want %s", address, got, want)
		}
	}
}
