package cluster

import (
	"cmp"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"

	"github.com/arena/arena/internal/net/natsstream"
	"github.com/arena/arena/internal/text/display"
)

const (
	claimTime  = 10 * time.Second
	callTime   = 250 * time.Millisecond // for the answers to one call
	answerTime = 2 * time.Second        // for the answer to one claim
	maxWorkers = 10_000
)

// claim gets hold of count workers, or of none: two runs that each kept half of theirs would both fail.
func claim(ctx context.Context, conn *nats.Conn, count int) ([]*remote, error) {
	if count < 1 || count > maxWorkers {
		return nil, fmt.Errorf("a run can have 1 to %d workers, not %d", maxWorkers, count)
	}
	offers, err := conn.SubscribeSync(conn.NewInbox())
	if err != nil {
		return nil, err
	}
	defer offers.Unsubscribe() //nolint:errcheck // fails only on a closed connection
	heard := map[string]offer{}
	for deadline := time.Now().Add(claimTime); time.Now().Before(deadline); {
		_ = conn.PublishRequest(callSubject, offers.Subject, nil) // during an outage nobody answers
		collect(ctx, offers, heard, count)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if free := usable(heard); len(free) >= count {
			if remotes, err := claimAll(ctx, conn, free[:count]); err == nil {
				return remotes, nil
			}
			clear(heard)
			time.Sleep(rand.N(callTime)) // so that a rival run goes first
		}
	}
	return nil, tooFew(heard, count)
}

func collect(ctx context.Context, offers *nats.Subscription, heard map[string]offer, enough int) {
	ctx, cancel := context.WithTimeout(ctx, callTime)
	defer cancel()
	for ctx.Err() == nil && len(heard) < 2*maxWorkers {
		var o offer
		if message, err := offers.NextMsgWithContext(ctx); err != nil && !errors.Is(err, nats.ErrNoResponders) {
			<-ctx.Done()
		} else if err == nil && json.Unmarshal(message.Data, &o) == nil {
			o.Name, o.Version = fmt.Sprintf("%.64s", o.Name), fmt.Sprintf("%.64s", o.Version)
			if heard[o.Claim] = o; len(heard) >= enough && len(usable(heard)) >= enough {
				return
			}
		}
	}
}

func usable(heard map[string]offer) []offer {
	all := slices.SortedFunc(maps.Values(heard),
		func(a, b offer) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Claim, b.Claim)) })
	return slices.DeleteFunc(all, func(o offer) bool { return o.Busy || o.Version != ownVersion })
}

func claimAll(ctx context.Context, conn *nats.Conn, offers []offer) ([]*remote, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	remotes := make([]*remote, len(offers))
	var claims errgroup.Group
	for i, o := range offers {
		claims.Go(func() error {
			stream, err := endpoint(conn).Dial(ctx, claimPrefix+o.Claim)
			if err == nil {
				remotes[i] = &remote{name: o.Name, stream: stream, in: gob.NewDecoder(stream), out: gob.NewEncoder(stream)}
			}
			return err
		})
	}
	err := claims.Wait()
	if err != nil {
		release(remotes)
	}
	return remotes, err
}

func endpoint(conn *nats.Conn) natsstream.Endpoint {
	return natsstream.Endpoint{Conn: conn, Prefix: streamPrefix, Timeouts: timeouts}
}

func release(remotes []*remote) {
	for _, r := range remotes {
		if r != nil {
			r.stream.Close()
		}
	}
}

func tooFew(heard map[string]offer, count int) error {
	message := fmt.Sprintf("the run needs %s, and found %d free within %s", display.Plural(count, "worker"), len(usable(heard)), claimTime)
	var busy int
	var foreign []offer
	for _, o := range heard {
		if o.Version != ownVersion {
			foreign = append(foreign, o)
		} else if o.Busy {
			busy++
		}
	}
	if busy > 0 {
		message += fmt.Sprintf("; %d busy with another run", busy)
	}
	if len(foreign) > 0 {
		return fmt.Errorf("%s; %d of another version, such as %q with %s where this is %s: run the same version everywhere",
			message, len(foreign), foreign[0].Name, foreign[0].Version, ownVersion)
	}
	return fmt.Errorf("%s: start more with \"arena worker --nats URL\", or ask for fewer", message)
}
