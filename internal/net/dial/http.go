package dial

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"net/url"
	"sync"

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
func RoundTrip(conn io.ReadWriter, request *http.Request) (response *http.Response, reader *bufio.Reader, err error) {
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
			return nil, nil, err
		}
	}
	limited.N = math.MaxInt64
	return response, reader, nil
}

func isInterim(status int) bool { return status/100 == 1 && status != http.StatusSwitchingProtocols }
