//go:build !linux

package poll

import (
	"net"
	"time"
)

// kernel adopts no socket on this system, so all of them are portable.
type kernel struct{ *desk }

type desk struct{}

type descriptor struct{}

func (*kernel) adopt(net.Conn, *Socket) (link, error) { return nil, nil }
func (*kernel) poll(time.Time, bool)                  {}
