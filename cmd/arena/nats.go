package main

import (
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"regexp"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/arena/arena/internal/net/dial"
)

// natsFlags are the flags of every verb that uses NATS.
type natsFlags struct {
	url, creds, ca, cert, key string
}

// addFlags adds them all. purpose ends the help of --nats.
func (f *natsFlags) addFlags(cmd *cobra.Command, purpose string) {
	cmd.Flags().StringVar(&f.url, "nats", "", "the NATS `URL`, nats:// or tls://, "+purpose)
	cmd.Flags().StringVar(&f.creds, "nats-creds", "", "a NATS credentials `FILE`; or set NATS_TOKEN, or NATS_USER and NATS_PASSWORD")
	cmd.Flags().StringVar(&f.ca, "nats-ca", "", "a PEM `FILE` of the authorities that may sign NATS's certificate")
	cmd.Flags().StringVar(&f.cert, "nats-cert", "", "a PEM `FILE` with a client certificate for NATS")
	cmd.Flags().StringVar(&f.key, "nats-key", "", "a PEM `FILE` with that certificate's key")
}

// natsArgs repeats the NATS flags that were given, even empty ones, so that none is silently ignored.
func natsArgs(set *pflag.FlagSet) (args []string) {
	set.Visit(func(flag *pflag.Flag) {
		if strings.HasPrefix(flag.Name, "nats") {
			args = append(args, "--"+flag.Name, flag.Value.String())
		}
	})
	return args
}

// unescapedSecret finds a password or token that a parser would take for part of the host or path.
var unescapedSecret = regexp.MustCompile(`://[^,]*[/?#][^,]*@`)

// connect fails if NATS is not there now. After that the connection outlasts any outage.
func (f *natsFlags) connect(p *process, name string) (*nats.Conn, error) {
	if f.url == "" {
		return nil, errors.New("say where NATS is, as in --nats nats://127.0.0.1:4222")
	}
	if unescapedSecret.MatchString(f.url) {
		return nil, errors.New("the secret in --nats has a /, ? or #: give it in NATS_TOKEN or NATS_PASSWORD instead")
	}
	log := slog.New(slog.NewTextHandler(p.stderr, nil))
	options := []nats.Option{
		nats.Name(name), nats.Token(p.getenv("NATS_TOKEN")), nats.UserInfo(p.getenv("NATS_USER"), p.getenv("NATS_PASSWORD")),
		dial.NATSOptions,
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { log.Warn("NATS is out of reach", "cause", err) }),
		nats.ReconnectHandler(func(*nats.Conn) { log.Info("NATS is back") }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Warn("NATS reports an error", "cause", err) }),
	}
	if f.creds != "" {
		options = append(options, nats.UserCredentials(f.creds))
	}
	if f.ca != "" {
		options = append(options, nats.RootCAs(f.ca))
	}
	if f.cert != "" || f.key != "" {
		options = append(options, nats.ClientCert(f.cert, f.key))
	}
	conn, err := nats.Connect(f.url, options...)
	if _, quotesTheSecret := errors.AsType[*url.Error](err); quotesTheSecret {
		err = errors.New("it is not a URL such as nats://127.0.0.1:4222")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot connect to NATS at %s: %s\nStart nats-server there, or check the URL and the credentials.", //nolint:revive,staticcheck // the remedy is a sentence
			dial.Redacted(f.url), strings.TrimPrefix(err.Error(), "nats: "))
	}
	return conn, nil
}
