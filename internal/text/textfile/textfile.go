// Package textfile reads the files that users write.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns a file as UTF-8, also if its byte order mark says UTF-16. It refuses over maxMiB.
func Read(path string, maxMiB int) (string, error) {
	text, err := read(path, maxMiB)
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", path, err)
	}
	return text, nil
}

func read(path string, maxMiB int) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	limit := int64(maxMiB) << 20
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), limit+1))
	if int64(len(text)) > limit {
		return "", fmt.Errorf("it is over the limit of %d MiB; is it the right file?", maxMiB)
	}
	return string(text), err
}
