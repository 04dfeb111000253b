package swarm

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"runtime"

	"github.com/arena/arena/internal/net/fdlimit"
)

const (
	spareDescriptors   = 64 // for the standard streams, report files and dials in flight
	descriptorsPerLoop = 2  // its poller's epoll and alarm
)

const (
	// maxProcesses is for one machine. Waiting for a process takes a thread, and Go allows 10,000.
	maxProcesses = 5000
	// descriptorsPerProcess are its event socket, its output, its handle, and the pipe that ends it with arena.
	descriptorsPerProcess = 5
)

// MachineError means that this machine cannot hold a run's bots.
type MachineError struct{ message string }

// NewMachineError is for one that another machine reported.
func NewMachineError(message string) error { return &MachineError{message} }

func (e *MachineError) Error() string { return e.message }

// checkMachine refuses a run that would fail part-way for want of descriptors or ports.
func checkMachine(plan Plan) error {
	dialer := plan.Dialer
	if dialer.Network != nil {
		return nil
	}
	bots, sockets, processes := 0, 0, 0
	for number, block := range blocks(plan.Scenario) {
		if number%plan.Shard.Of != plan.Shard.Index {
			continue
		}
		bots += block.count
		if plan.Scenario.Groups[block.group].Exec == "" {
			sockets++
		} else {
			processes++
		}
	}
	if processes > maxProcesses {
		return &MachineError{fmt.Sprintf(
			"%d bots need %d processes, and one machine may run %d: raise --per-process, add workers, or use fewer bots",
			bots, processes, maxProcesses)}
	}
	descriptors := sockets + processes*descriptorsPerProcess + runtime.GOMAXPROCS(0)*descriptorsPerLoop + spareDescriptors
	if limit := fdlimit.OpenFiles(); uint64(descriptors) > limit {
		return &MachineError{fmt.Sprintf(
			"%d bots need %d file descriptors, and the limit is %d: raise it with \"ulimit -n %[2]d\", or use fewer bots",
			bots, descriptors, limit)}
	}
	if ports := localPorts() * max(1, len(dialer.Sources)); sockets > ports {
		return &MachineError{fmt.Sprintf(
			"%d bots need a local port each, and there are %d: add --source addresses, widen net.ipv4.ip_local_port_range, or use fewer bots",
			sockets, ports)}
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
