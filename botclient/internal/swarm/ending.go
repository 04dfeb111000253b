package swarm

import (
	"errors"
	"io"
	"net"
	"net/url"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/net/wsframe"
	"github.com/arena/arena/proto"
)

// minRetry keeps a bot with churn from hammering a server that refuses it.
const minRetry = time.Second

// Leave ends the stay as planned. It is no drop.
func (b *Session) Leave() { b.leaveAt(b.worker.turn) }

func (b *Session) leaveAt(now time.Duration) {
	if b.phase != ended {
		b.Meter.Left(now)
		b.end(b.group.Churn.Stay > 0, b.slot.around(b.group.Churn.Away))
	}
}

// Rejoin ends the stay as planned, and starts another after a pause.
func (b *Session) Rejoin(pause time.Duration) {
	if b.phase != ended {
		b.Meter.Left(b.worker.turn)
		b.end(true, pause)
	}
}

// Lost ends the stay against the plan: as a drop or, before Joined, as a failure
// to join. cause is the same for all such cases, and detail is about this one.
func (b *Session) Lost(cause, detail string) {
	if b.phase != ended {
		b.Meter.Lost(cause, detail, b.Now())
		b.end(b.group.Churn.Stay > 0, max(minRetry, b.slot.around(b.group.Churn.Away)))
	}
}

// Abort ends the stay for a fault of the generator's own, which makes the run INVALID.
func (b *Session) Abort(cause, detail string) {
	b.Meter.GeneratorFault(cause, detail, b.Now())
	if b.phase != ended {
		b.Meter.Left(b.worker.turn)
		b.end(false, 0)
	}
}

// overflowed ends the session before the datagrams that this machine lost can count against the server.
func (b *Session) overflowed() {
	b.Abort("a UDP receive buffer overflowed", "this machine dropped datagrams before the bots read them: raise net.core.rmem_max, or use fewer bots")
}

// Abandon makes the run INVALID, and lets it end without this bot's worker, whose driver is stuck in a call.
// It is for another goroutine, which must keep that call from returning meanwhile.
func (b *Session) Abandon(cause, detail string) {
	w, now := b.worker, b.Now()
	w.abandoned = true
	batch := measure.FaultBatch(len(w.recorders), cause, detail, now)
	batch.Stuck = true
	w.swarm.batches <- batch
	w.release()
}

// Fail ends the stay for an error of the network or the server, and lays the blame.
func (b *Session) Fail(err error) {
	if b.phase == ended {
		return
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok && slices.Contains(ownLimits, errno) {
		b.Abort(errno.Error(), "this machine is out of descriptors, ports or memory: raise ulimit -n, add --source addresses, or use fewer bots")
		return
	}
	b.Lost(describe(err))
}

// describe splits an error into what it shares with others of its kind, and the rest.
func describe(err error) (cause, detail string) {
	if closed, ok := errors.AsType[proto.Close](err); ok {
		return "Close(" + closed.Reason.String() + ")", closed.Text
	}
	if closed, ok := errors.AsType[wsframe.Closed](err); ok {
		return wsframe.Closed{Code: closed.Code}.Error(), closed.Reason
	}
	if errors.Is(err, io.EOF) {
		return "the server closed the connection", ""
	}
	// These wrappers add addresses, which differ from bot to bot and may hold a secret.
	if inner, ok := errors.AsType[*url.Error](err); ok {
		err = inner.Err
	}
	if inner, ok := errors.AsType[*net.OpError](err); ok {
		err = inner.Err
	}
	if inner, ok := errors.AsType[*os.SyscallError](err); ok {
		err = inner.Err
	}
	return err.Error(), ""
}

// CameBack reports whether this stay is one for which ComesBack held.
func (b *Session) CameBack() bool { return b.slot.returning }

// ComesBack tells a driver's Stop whether another stay is planned.
func (b *Session) ComesBack() bool { return b.comesBack }

func (b *Session) end(comesBack bool, after time.Duration) {
	b.phase, b.comesBack = ended, comesBack && b.slot.wanted && !b.worker.roster.dismissed
	b.cancel()
	b.input.cancel()
	b.deadline.cancel()
	for t := range b.delayed {
		t.cancel()
	}
	b.driver.Stop()
	b.worker.roster.vacated(b.slot, b.comesBack, after)
}
