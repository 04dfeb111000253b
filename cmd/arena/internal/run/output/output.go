// Package output writes a result to the terminal and to the files that the user named.
package output

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"

	"github.com/arena/arena/cmd/arena/internal/console"
)

const stdoutPath = "-"

// Result is a report, a comparison or the outcome of a conformance check.
type Result interface {
	WriteText(w io.Writer, colour bool) error
}

// Files says where each format of a result goes.
type Files[R Result] struct {
	all []*file[R]
}

type file[R Result] struct {
	flag, path string
	draw       func(R, io.Writer) error
}

// Add offers a format under a flag's name. It returns the variable for that flag's path, which stays empty if the format is not wanted.
func (f *Files[R]) Add(flag string, draw func(R, io.Writer) error) *string {
	to := &file[R]{flag: flag, draw: draw}
	f.all = append(f.all, to)
	return &to.path
}

// Check refuses a path that cannot be written, so that no run is wasted, and
// one that would overwrite another output or one of the inputs.
func (f *Files[R]) Check(inputs ...string) error {
	taken := map[string]string{}
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil && info.Mode().IsRegular() {
			taken[resolve(input)] = "an input"
		}
	}
	for _, to := range f.all {
		if to.path == "" {
			continue
		}
		path := resolve(to.path)
		if other, clash := taken[path]; clash {
			return fmt.Errorf("--%s %s is also %s: give it a file of its own", to.flag, to.path, other)
		}
		taken[path] = "where --" + to.flag + " goes"
		if err := tryWriting(path); err != nil {
			return to.failed(err)
		}
	}
	return nil
}

// Write prints the table and writes the files. One that fails does not cost the others.
func (f *Files[R]) Write(c *console.Console, r R) error {
	table := c.Stdout
	var errs []error
	for _, to := range f.all {
		if to.path == stdoutPath {
			table = c.Stderr
		} else if to.path != "" {
			errs = append(errs, to.save(r))
		}
	}
	// Files come first, because a pager can hold stdout up for ever.
	errs = append(errs, r.WriteText(table, c.Colour(table)))
	for _, to := range f.all {
		if to.path == stdoutPath {
			errs = append(errs, to.draw(r, c.Stdout))
		}
	}
	return errors.Join(errs...)
}

func (to *file[R]) save(r R) error {
	var content bytes.Buffer
	if err := to.draw(r, &content); err != nil {
		return to.failed(err)
	}
	path, writeFile := resolve(to.path), maybe.WriteFile
	if isStream(path) {
		writeFile = writeStream
	}
	if err := writeFile(path, content.Bytes(), 0o666); err != nil {
		return to.failed(err)
	}
	return nil
}

// writeStream writes to a device or a pipe, which cannot be truncated.
func writeStream(path string, data []byte, _ fs.FileMode) error {
	stream, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = stream.Write(data)
	return errors.Join(err, stream.Close())
}

func (to *file[R]) failed(err error) error {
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

// tryWriting tries what an atomic write needs: a new file beside path.
func tryWriting(path string) error {
	if path == stdoutPath || isStream(path) {
		return nil
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return errors.New("it is a folder")
	}
	// The name is as long as that of the write's own temporary file.
	temp, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-writable-*")
	if err != nil {
		return err
	}
	return errors.Join(temp.Close(), os.Remove(temp.Name()))
}
