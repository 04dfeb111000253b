package script

import (
	"errors"
	"io"

	"github.com/dop251/goja"

	"github.com/arena/arena/botclient/internal/inflate"
)

const maxInflatedMiB = 16

// inflate is the function of that name in "arena". Like a codec, it holds malformed bytes against the server.
func (rt *Runtime) inflate(call goja.FunctionCall) goja.Value {
	const format = "gzip, zlib or raw deflate"
	data, err := inflate.Deflate(rt.encoded(call.Argument(0), format), maxInflatedMiB<<20)
	switch {
	case errors.Is(err, inflate.ErrTooLarge):
		rt.throw("inflate's result is over arena's limit of %d MiB", maxInflatedMiB)
	case errors.Is(err, io.ErrUnexpectedEOF):
		rt.throwMalformed(format, "it ends in the middle")
	case err != nil:
		rt.throwMalformed(format, "it is corrupt") // the library's error has an offset, which would make each bot's cause another
	}
	return rt.newBytes(data)
}
