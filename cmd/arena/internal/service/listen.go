package service

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/arena/arena/internal/net/errno"
)

// listen opens the address that the named flag gave.
func listen(flag, addr string) (net.Listener, error) {
	if _, _, err := net.SplitHostPort(addr); err != nil {
		return nil, fmt.Errorf("--%s %q is not HOST:PORT, such as 127.0.0.1:7777 or :7777", flag, addr)
	}
	// The idle limits find dead peers sooner than TCP's probes would.
	l, err := (&net.ListenConfig{KeepAlive: -1}).Listen(context.Background(), "tcp", addr)
	if errors.Is(err, errno.AddrInUse) {
		remedy := "Stop the program that has it, or choose another port with --" + flag + "."
		return nil, fmt.Errorf("%s is already in use\n%s", addr, remedy)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: choose another address with --%s", err, flag)
	}
	return l, nil
}
