package matchmaker

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/arena/arena/proto"
)

const (
	authTimeout       = 5 * time.Second
	maxAuthenticating = 2048 // calls of the hook, with those that have overrun their time
)

var errAuthTimeout = proto.Close{Reason: proto.ReasonDenied, Text: "authentication took too long"}

// authenticate keeps its time limit even if the hook does not.
func (m *Matchmaker) authenticate(ctx context.Context, join proto.Join) error {
	if m.config.Authenticate == nil {
		return nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, authTimeout, errAuthTimeout)
	defer cancel()
	select {
	case m.authenticating <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	answer := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				m.config.Room.Monitor.Error("the authentication hook panicked", slog.Any("cause", cause))
				answer <- errors.New("authentication failed")
			}
			<-m.authenticating
		}()
		answer <- m.config.Authenticate(ctx, join)
	}()
	select {
	case err := <-answer:
		if err != nil && ctx.Err() == nil {
			return proto.Close{Reason: proto.ReasonDenied, Text: err.Error()}
		}
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}
