package subprocess

import (
	"context"
	"net"
	"os/exec"
)

// System is a machine that runs programs, and hears from them by UDP. Tests on a fake clock bring their own.
type System interface {
	// Find checks that a program exists and may be run.
	Find(program string) error
	// Listen opens a UDP port on loopback.
	Listen() (net.Conn, error)
	// Run is as the function [Run].
	Run(ctx context.Context, c Command) (exit string, err error)
}

type systemKey struct{}

// WithSystem returns a context whose runs use another System than this machine.
func WithSystem(ctx context.Context, system System) context.Context {
	return context.WithValue(ctx, systemKey{}, system)
}

// SystemOf returns what WithSystem has put in ctx, or else this machine.
func SystemOf(ctx context.Context) System {
	if system, ok := ctx.Value(systemKey{}).(System); ok {
		return system
	}
	return machine{}
}

type machine struct{}

func (machine) Find(program string) error {
	_, err := exec.LookPath(program)
	return err
}

func (machine) Listen() (net.Conn, error) {
	return net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
}

func (machine) Run(ctx context.Context, c Command) (string, error) { return Run(ctx, c) }
