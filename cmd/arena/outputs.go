package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"
	"github.com/spf13/cobra"

	"github.com/arena/arena/reports"
)

const stdoutPath = "-"

// outputs says where a report goes, besides the table.
type outputs struct {
	json string
}

func (o *outputs) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.json, "json", "", "write the report as JSON to `FILE`; - is stdout")
}

// check refuses a path that cannot be written, so that no run is wasted.
func (o *outputs) check() error {
	if o.json == "" || o.json == stdoutPath {
		return nil
	}
	probe, err := os.CreateTemp(filepath.Dir(o.json), ".arena-*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", o.json, err)
	}
	_ = probe.Close()
	return os.Remove(probe.Name())
}

// write prints the table and writes the files.
func (o *outputs) write(p *process, report *reports.Report) error {
	table := p.stdout
	if o.json == stdoutPath {
		table = p.stderr
	}
	if err := report.WriteText(table, p.colour(table)); err != nil || o.json == "" {
		return err
	}
	if o.json == stdoutPath {
		return report.WriteJSON(p.stdout)
	}
	var file bytes.Buffer
	if err := report.WriteJSON(&file); err != nil {
		return err
	}
	return maybe.WriteFile(o.json, file.Bytes(), 0o666)
}
