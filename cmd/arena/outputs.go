package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"
	"github.com/spf13/cobra"

	"github.com/arena/arena/reports"
)

const stdoutPath = "-"

// outputs says where a report goes, besides the table.
type outputs struct {
	destinations[*reports.Report]
}

func (o *outputs) addFlags(cmd *cobra.Command) {
	o.add(cmd, "json", "the report as JSON", (*reports.Report).WriteJSON)
	o.add(cmd, "html", "a page with charts", (*reports.Report).WriteHTML)
	o.add(cmd, "markdown", "a job summary", (*reports.Report).WriteMarkdown)
	o.add(cmd, "junit", "the checks as JUnit XML", (*reports.Report).WriteJUnit)
	o.add(cmd, "hlog", "an HdrHistogram interval log", (*reports.Report).WriteHlog)
}

// result is a report or a comparison.
type result interface {
	WriteText(w io.Writer, colour bool) error
}

// destinations holds a flag for each format of a result.
type destinations[R result] struct {
	all []*destination[R]
}

type destination[R result] struct {
	flag, path string
	draw       func(R, io.Writer) error
}

func (d *destinations[R]) add(cmd *cobra.Command, flag, what string, draw func(R, io.Writer) error) {
	to := &destination[R]{flag: flag, draw: draw}
	cmd.Flags().StringVar(&to.path, flag, "", "write "+what+" to `FILE`; - is stdout")
	d.all = append(d.all, to)
}

// check refuses a path that cannot be written, so that no run is wasted, and
// one that would overwrite another output or one of the inputs.
func (d *destinations[R]) check(inputs ...string) error {
	taken := map[string]string{}
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil && info.Mode().IsRegular() {
			taken[resolve(input)] = "an input"
		}
	}
	for _, to := range d.all {
		if to.path == "" {
			continue
		}
		path := resolve(to.path)
		if other, clash := taken[path]; clash {
			return fmt.Errorf("--%s %s is also %s: give it a file of its own", to.flag, to.path, other)
		}
		taken[path] = "where --" + to.flag + " goes"
		if err := probe(path); err != nil {
			return to.failed(err)
		}
	}
	return nil
}

// write prints the table and writes the files. One that fails does not cost the others.
func (d *destinations[R]) write(p *process, r R) error {
	table := p.stdout
	var errs []error
	for _, to := range d.all {
		if to.path == stdoutPath {
			table = p.stderr
		} else if to.path != "" {
			errs = append(errs, to.save(r))
		}
	}
	// Files come first, because a closed pipe on stdout ends the process.
	errs = append(errs, r.WriteText(table, p.colour(table)))
	for _, to := range d.all {
		if to.path == stdoutPath {
			errs = append(errs, to.draw(r, p.stdout))
		}
	}
	return errors.Join(errs...)
}

func (to *destination[R]) save(r R) error {
	var content bytes.Buffer
	if err := to.draw(r, &content); err != nil {
		return to.failed(err)
	}
	path, writeFile := resolve(to.path), maybe.WriteFile
	if isStream(path) {
		writeFile = os.WriteFile
	}
	if err := writeFile(path, content.Bytes(), 0o666); err != nil {
		return to.failed(err)
	}
	return nil
}

func (to *destination[R]) failed(err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err // its path is that of a temporary file
	}
	return fmt.Errorf("cannot write %s: %w; give --%s a file in a folder that exists and that you may write to", to.path, err, to.flag)
}

// resolve follows links, so that replacing a file keeps a link to it.
func resolve(path string) string {
	if path == stdoutPath {
		return path
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return path
}

// isStream reports whether path is a device or a pipe, which must be written to and not replaced.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

// probe tries what an atomic write needs: a new file beside path.
func probe(path string) error {
	if path == stdoutPath || isStream(path) {
		return nil
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return errors.New("it is a folder")
	}
	// The name is as long as that of the write's own temporary file.
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-writable-*")
	if err != nil {
		return err
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}
