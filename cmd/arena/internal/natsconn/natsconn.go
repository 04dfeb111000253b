// Package natsconn connects a command to NATS.
package natsconn

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/nats-io/nats.go"

	"github.com/arena/arena/cmd/arena/internal/console"
	"github.com/arena/arena/internal/net/natsopt"
	"github.com/arena/arena/internal/text/secret"
)

// Options say where NATS is, and which files prove each side to the other.
type Options struct {
	URL, Creds, CA, Cert, Key string
}

// unescapedSecret finds a password or token that a parser would take for part of the host or path.
var unescapedSecret = regexp.MustCompile(`://[^,]*[/?#][^,]*@`)

// Connect fails if NATS is not there now. After that the connection outlasts any outage.
func (o Options) Connect(c *console.Console, name string) (*nats.Conn, error) {
	if o.URL == "" {
		return nil, errors.New("say where NATS is, as in --nats nats://127.0.0.1:4222")
	}
	if unescapedSecret.MatchString(o.URL) {
		return nil, errors.New("the secret in --nats has a /, ? or #: give it in NATS_TOKEN or NATS_PASSWORD instead")
	}
	log := c.Logger()
	options := []nats.Option{
		nats.Name(name), nats.Token(c.Getenv("NATS_TOKEN")), nats.UserInfo(c.Getenv("NATS_USER"), c.Getenv("NATS_PASSWORD")),
		natsopt.Reconnect,
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { log.Warn("NATS is out of reach", "cause", err) }),
		nats.ReconnectHandler(func(*nats.Conn) { log.Info("NATS is back") }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Warn("NATS reports an error", "cause", err) }),
	}
	if o.Creds != "" {
		options = append(options, nats.UserCredentials(o.Creds))
	}
	if o.CA != "" {
		options = append(options, nats.RootCAs(o.CA))
	}
	if o.Cert != "" || o.Key != "" {
		options = append(options, nats.ClientCert(o.Cert, o.Key))
	}
	conn, err := nats.Connect(o.URL, options...)
	if _, quotesTheSecret := errors.AsType[*url.Error](err); quotesTheSecret {
		err = errors.New("it is not a URL such as nats://127.0.0.1:4222")
	}
	if err != nil {
		const remedy = "Start nats-server there, or check the URL and the credentials."
		cause := strings.TrimPrefix(err.Error(), "nats: ")
		return nil, fmt.Errorf("cannot connect to NATS at %s: %s\n%s", secret.Redacted(o.URL), cause, remedy)
	}
	return conn, nil
}
