package dial

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"net/textproto"
	"net/url"
	"strings"
	"sync"

	"github.com/arena/arena/internal/text/secret"
	"github.com/arena/arena/internal/version"
)

const maxHeaderBytes = 64 << 10

var (
	errHeaderTooLong = fmt.Errorf("the response's headers are over the limit of %d KiB", maxHeaderBytes>>10)
	userAgent        = sync.OnceValue(func() string { return "arena/" + version.String() })
)

// NewRequest returns a request with a User-Agent and the URL's user and password, unless header has its own.
func NewRequest(method string, u *url.URL, header http.Header, body []byte) *http.Request {
	request := &http.Request{Method: method, URL: verbatim(u), Host: header.Get("Host"), Header: http.Header{"User-Agent": {userAgent()}}}
	if u.User != nil {
		password, _ := u.User.Password()
		request.SetBasicAuth(u.User.Username(), password)
	}
	maps.Copy(request.Header, header)
	if len(body) > 0 {
		request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	}
	return request
}

// RoundTrip sends an HTTP/1.1 request on conn, and reads the head of its response. The body and what follows it come from reader.
// secrets learns the credentials that go each way.
func RoundTrip(conn io.ReadWriter, request *http.Request, secrets secret.Mask) (response *http.Response, reader *bufio.Reader, err error) {
	secrets.AddRequest(request.URL, request.Header)
	if err := request.Write(conn); err != nil {
		return nil, nil, err
	}
	limited := &io.LimitedReader{R: conn, N: maxHeaderBytes}
	reader = bufio.NewReader(limited)
	for response == nil || isInterim(response.StatusCode) {
		response, err = http.ReadResponse(reader, request)
		if err != nil && limited.N == 0 {
			return nil, nil, errHeaderTooLong
		}
		if err != nil {
			return nil, nil, HideHTTP(err, secrets)
		}
	}
	secrets.AddCookies(response.Header)
	limited.N = math.MaxInt64
	return response, reader, nil
}

// HideHTTP masks an error of net/http's, which quotes the part of a response that it cannot parse.
func HideHTTP(err error, secrets secret.Mask) error {
	hide := secrets.HideQuoted
	if bad, ok := errors.AsType[textproto.ProtocolError](err); ok && !strings.HasSuffix(string(bad), `"`) {
		hide = secrets.Hide // not every release of Go quotes a bad header
	}
	if text := hide(err.Error()); text != err.Error() {
		return errors.New(text)
	}
	return err
}

func isInterim(status int) bool { return status/100 == 1 && status != http.StatusSwitchingProtocols }
