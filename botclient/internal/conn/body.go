package conn

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/arena/arena/botclient/internal/inflate"
	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/net/dial"
)

// MaxBody is the longest body of a request or a response, in bytes.
const MaxBody = 4 << 20

const maxCodings = 5 // of one body, as in Node

var errBodyTooLong = swarm.GeneratorError{
	Cause:  fmt.Sprintf("an HTTP response over the limit of %d MiB", MaxBody>>20),
	Remedy: "that is arena's limit, and no fault of the server: ask for less at a time",
}

// decoders undo the content codings that browsers accept.
var decoders = map[string]func(data []byte, limit int) ([]byte, error){
	"gzip": inflate.Deflate, "x-gzip": inflate.Deflate, "deflate": inflate.Deflate, "br": inflate.Brotli, "zstd": inflate.Zstd,
}

// readBody reads a whole body, and undoes its Content-Encoding. As the Fetch standard has it, a body with an unknown coding stays as it is.
func readBody(response *http.Response) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(response.Body, MaxBody+1))
	if len(body) > MaxBody {
		return nil, errBodyTooLong
	}
	codings := dial.Tokens(response.Header, "Content-Encoding")
	unknown := func(coding string) bool { return decoders[strings.ToLower(coding)] == nil }
	if err != nil || len(body) == 0 || slices.ContainsFunc(codings, unknown) {
		return body, err
	}
	if len(codings) > maxCodings {
		return nil, fmt.Errorf("the response's Content-Encoding lists over %d codings", maxCodings)
	}
	for _, coding := range slices.Backward(codings) {
		body, err = decoders[strings.ToLower(coding)](body, MaxBody)
		if errors.Is(err, inflate.ErrTooLarge) {
			return nil, errBodyTooLong
		}
		if err != nil {
			return nil, fmt.Errorf("the response's body is not %s, as its Content-Encoding says", coding)
		}
	}
	return body, nil
}
