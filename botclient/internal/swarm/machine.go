package swarm

import (
	"context"
	"fmt"
	"net"
	"net/netip"

	"github.com/arena/arena/internal/net/dial"
	"github.com/arena/arena/internal/net/fdlimit"
)

// spareDescriptors are for the standard streams, pollers, report files and dials in flight.
const spareDescriptors = 64

// MachineError means that this machine cannot hold a run's bots.
type MachineError struct{ message string }

// NewMachineError is for one that another machine reported.
func NewMachineError(message string) error { return &MachineError{message} }

func (e *MachineError) Error() string { return e.message }

// checkMachine refuses a run that would fail part-way for want of descriptors or ports.
func checkMachine(bots int, dialer *dial.Dialer) error {
	if dialer.Network != nil {
		return nil
	}
	if limit := fdlimit.OpenFiles(); uint64(bots+spareDescriptors) > limit {
		return &MachineError{fmt.Sprintf(
			"%d bots need %d file descriptors, and the limit is %d: raise it with \"ulimit -n %[2]d\", or use fewer bots",
			bots, bots+spareDescriptors, limit)}
	}
	if ports := localPorts() * max(1, len(dialer.Sources)); bots > ports {
		return &MachineError{fmt.Sprintf(
			"%d bots need a local port each, and there are %d: add --source addresses, widen net.ipv4.ip_local_port_range, or use fewer bots",
			bots, ports)}
	}
	for _, source := range dialer.Sources {
		socket, err := new(net.ListenConfig).ListenPacket(context.Background(), "udp", netip.AddrPortFrom(source, 0).String())
		if err != nil {
			return fmt.Errorf("cannot send from %s: name only this machine's own addresses as sources (%w)", source, err)
		}
		_ = socket.Close()
	}
	return nil
}
