package main

import (
	"errors"
	"net/netip"
	"strings"

	"github.com/spf13/cobra"
)

// sourceFlag holds the local addresses that bots connect from.
type sourceFlag []netip.Addr

func (f *sourceFlag) add(cmd *cobra.Command) {
	cmd.Flags().Func("source", "connect from these local `IPS` in turn, for more bots than one address has ports", func(list string) error {
		for text := range strings.SplitSeq(list, ",") {
			address, err := netip.ParseAddr(strings.TrimSpace(text))
			if err != nil {
				return errors.New("list this machine's own IP addresses, as in 127.0.0.2,127.0.0.3")
			}
			*f = append(*f, address)
		}
		return nil
	})
}
