package gateway

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/arena/arena/proto"
)

const authTimeout = 5 * time.Second

// authenticate keeps its time limit even if the hook does not.
func (t *Gateway) authenticate(ctx context.Context, join proto.Join) error {
	if t.config.Authenticate == nil {
		return nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, authTimeout, proto.Close{Reason: proto.ReasonDenied, Text: "authentication took too long"})
	defer cancel()
	select {
	case t.hooks <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	verdict := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				t.config.Monitor.Error("the authentication hook panicked", slog.Any("cause", cause))
				verdict <- errors.New("authentication failed")
			}
			<-t.hooks
		}()
		verdict <- t.config.Authenticate(ctx, join)
	}()
	select {
	case err := <-verdict:
		if err != nil && ctx.Err() == nil {
			return proto.Close{Reason: proto.ReasonDenied, Text: err.Error()}
		}
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}
