package main

import (
	"errors"
	"fmt"
	"io"
	"net/netip"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/arena/arena/cmd/arena/internal/natsconn"
	"github.com/arena/arena/cmd/arena/internal/run/output"
	"github.com/arena/arena/cmd/arena/internal/service"
	"github.com/arena/arena/reports"
)

// This file has the flags, and the checks of flags, that several verbs share.

func addSourceFlag(cmd *cobra.Command, sources *[]netip.Addr) {
	const usage = "connect from these local `IPS` in turn, for more bots than one address has ports"
	cmd.Flags().Func("source", usage, func(list string) error {
		for text := range strings.SplitSeq(list, ",") {
			address, err := netip.ParseAddr(strings.TrimSpace(text))
			if err != nil {
				return errors.New("list this machine's own IP addresses, as in 127.0.0.2,127.0.0.3")
			}
			*sources = append(*sources, address)
		}
		return nil
	})
}

// addNATSFlags adds the flags of every verb that uses NATS. purpose ends the help of --nats.
func addNATSFlags(cmd *cobra.Command, o *natsconn.Options, purpose string) {
	cmd.Flags().StringVar(&o.URL, "nats", "", "the NATS `URL`, nats:// or tls://, "+purpose)
	cmd.Flags().StringVar(&o.Creds, "nats-creds", "", "a NATS credentials `FILE`; or set NATS_TOKEN, or NATS_USER and NATS_PASSWORD")
	cmd.Flags().StringVar(&o.CA, "nats-ca", "", "a PEM `FILE` of the authorities that may sign NATS's certificate")
	cmd.Flags().StringVar(&o.Cert, "nats-cert", "", "a PEM `FILE` with a client certificate for NATS")
	cmd.Flags().StringVar(&o.Key, "nats-key", "", "a PEM `FILE` with that certificate's key")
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

// addDaemonFlags adds the flags of worker and node. purpose ends the help of --nats, and readers says what shows the name.
func addDaemonFlags(cmd *cobra.Command, d *service.Daemon, purpose, readers string) {
	addNATSFlags(cmd, &d.NATS, purpose)
	cmd.Flags().StringVar(&d.Name, "name", "", "the `NAME` that "+readers+" show (default: the host's name and the process id)")
	cmd.Flags().StringVar(&d.HTTP, "http", "", "serve /healthz at `ADDRESS`: 200 unless NATS is unreachable or this process is stopping")
}

// addOutputFlag adds the flag for one format of a result.
func addOutputFlag[R output.Result](cmd *cobra.Command, files *output.Files[R], flag, what string, draw func(R, io.Writer) error) {
	cmd.Flags().StringVar(files.Add(flag, draw), flag, "", "write "+what+" to `FILE`; - is stdout")
}

func addReportFlags(cmd *cobra.Command, files *output.Files[*reports.Report]) {
	addOutputFlag(cmd, files, "json", "the report as JSON", (*reports.Report).WriteJSON)
	addOutputFlag(cmd, files, "html", "a page with charts", (*reports.Report).WriteHTML)
	addOutputFlag(cmd, files, "markdown", "a job summary", (*reports.Report).WriteMarkdown)
	addOutputFlag(cmd, files, "junit", "the checks as JUnit XML", (*reports.Report).WriteJUnit)
	addOutputFlag(cmd, files, "hlog", "an HdrHistogram interval log", (*reports.Report).WriteHlog)
}

func requireDatabase(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "db", "", "the `FILE` that arena serve --db wrote")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if *path == "" {
			return errors.New("name the file that arena serve --db wrote, as in --db matches.db")
		}
		return nil
	}
}

// refuseZero is for flags whose zero would mean the default, which is not what someone who types it wants.
func refuseZero(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := cmd.Flag(name); flag.Changed && (flag.Value.String() == "0" || flag.Value.String() == "0s") {
			return fmt.Errorf("--%s must be above 0", name)
		}
	}
	return nil
}

func refuse(wrong bool, message string) error {
	if wrong {
		return errors.New(message)
	}
	return nil
}
