//go:build !linux

package poll

import (
	"net"
	"time"
)

// kernel adopts no socket on this system, so all of them are portable.
type kernel struct{ *readBuffers }

type readBuffers struct{}

type descriptor struct{}

func (*kernel) adopt(net.Conn, *Socket) (socketIO, error) { return nil, nil }
func (*kernel) poll(time.Time, bool, bool) bool           { return false }
func (*kernel) sleep(time.Duration) bool                  { return false }

func droppedDatagrams(uintptr) uint32 { return 0 }
