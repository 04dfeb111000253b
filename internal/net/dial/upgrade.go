package dial

import (
	"bufio"
	"crypto/rand"
	"crypto/sha1" //nolint:gosec // RFC 6455 prescribes it
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/arena/arena/internal/net/wsframe"
	"github.com/arena/arena/internal/text/secret"
)

const (
	protocolHeader   = "Sec-WebSocket-Protocol"
	extensionsHeader = "Sec-WebSocket-Extensions"
	acceptSuffix     = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11" // RFC 6455, section 1.3
	maxRefusalBody   = 200                                    // bytes shown
)

// Handshake is what a client may add to a WebSocket's opening request.
// Subprotocols and extensions may also be offered in Header.
type Handshake struct {
	Header    http.Header
	Protocols []string
	Compress  bool // offer permessage-deflate
	// NeedsProtocol fails the handshake if the server picks none of Protocols. Browsers do that, though RFC 6455 does not.
	NeedsProtocol bool
	Secrets       secret.Mask // are kept out of errors
}

// Upgraded is what a WebSocket's handshake has agreed on.
type Upgraded struct {
	Protocol   string
	Extensions string
	Deflate    *wsframe.Deflate // nil without compression
	Cookies    []string         // the values of Set-Cookie
	Early      []byte           // what came after the response, in the same read
}

// StatusError is an HTTP response that refuses a WebSocket.
type StatusError struct {
	Status int
	Body   string // its start, on one line
}

func (e StatusError) Error() string {
	if e.Body == "" {
		return fmt.Sprintf("unexpected HTTP response status: %d", e.Status)
	}
	return fmt.Sprintf("unexpected HTTP response status: %d %q", e.Status, e.Body)
}

// Upgrade makes a client's WebSocket handshake on conn. After a StatusError, only Cookies is set.
func Upgrade(conn io.ReadWriter, u *url.URL, h Handshake) (Upgraded, error) {
	var nonce [16]byte
	_, _ = rand.Read(nonce[:]) // never fails
	key := base64.StdEncoding.EncodeToString(nonce[:])
	protocols := slices.Concat(h.Protocols, Tokens(h.Header, protocolHeader))
	extensions := Tokens(h.Header, extensionsHeader)
	if h.Compress && len(extensions) == 0 {
		extensions = []string{wsframe.DeflateOffer}
	}

	request := NewRequest(http.MethodGet, u, h.Header, nil)
	setList(request.Header, "Upgrade", "websocket")
	setList(request.Header, "Connection", "Upgrade")
	setList(request.Header, "Sec-WebSocket-Version", "13")
	setList(request.Header, "Sec-WebSocket-Key", key)
	setList(request.Header, protocolHeader, protocols...)
	setList(request.Header, extensionsHeader, extensions...)
	response, reader, err := RoundTrip(conn, request, h.Secrets) //nolint:bodyclose // closing would wait for the rest of a refusal
	if err != nil {
		return Upgraded{}, err
	}
	upgraded := Upgraded{Cookies: response.Header.Values("Set-Cookie")}
	if response.StatusCode != http.StatusSwitchingProtocols {
		return upgraded, StatusError{response.StatusCode, startOfBody(response, reader, h.Secrets)}
	}
	upgraded.Protocol = response.Header.Get(protocolHeader)
	upgraded.Extensions = strings.Join(Tokens(response.Header, extensionsHeader), ", ")
	upgraded.Early, _ = reader.Peek(reader.Buffered())
	err = checkUpgrade(response.Header, key)
	switch {
	case err != nil:
	case upgraded.Protocol != "" && !slices.Contains(protocols, upgraded.Protocol):
		err = fmt.Errorf("the server chose the subprotocol %.40q, which was not offered", h.Secrets.Hide(upgraded.Protocol))
	case upgraded.Protocol == "" && h.NeedsProtocol && len(h.Protocols) > 0:
		err = fmt.Errorf("the server chose no subprotocol, though %.80q was offered, and a browser fails such a connection",
			h.Secrets.Hide(strings.Join(h.Protocols, ", ")))
	case upgraded.Extensions != "" && len(extensions) == 0:
		err = fmt.Errorf("the server chose the extension %.80q, which was not offered", h.Secrets.Hide(upgraded.Extensions))
	case upgraded.Extensions != "":
		upgraded.Deflate, err = wsframe.ParseDeflate(upgraded.Extensions)
		if err != nil {
			_, err = wsframe.ParseDeflate(h.Secrets.Hide(upgraded.Extensions)) // the same error, fit to show
		}
	}
	return upgraded, err
}

func checkUpgrade(header http.Header, key string) error {
	has := func(name, token string) bool {
		return slices.ContainsFunc(Tokens(header, name), func(t string) bool { return strings.EqualFold(t, token) })
	}
	accept := sha1.Sum([]byte(key + acceptSuffix)) //nolint:gosec // as above
	switch {
	case !has("Upgrade", "websocket"):
		return errors.New(`the handshake's response lacks "Upgrade: websocket"`)
	case !has("Connection", "upgrade"):
		return errors.New(`the handshake's response lacks "Connection: upgrade"`)
	case header.Get("Sec-WebSocket-Accept") != base64.StdEncoding.EncodeToString(accept[:]):
		return errors.New("the handshake's response has the wrong Sec-WebSocket-Accept")
	}
	return nil
}

// Tokens splits a header that is a list.
func Tokens(header http.Header, name string) (list []string) {
	for token := range strings.SplitSeq(strings.Join(header.Values(name), ","), ",") {
		if token := strings.TrimSpace(token); token != "" {
			list = append(list, token)
		}
	}
	return list
}

// setList keeps the name's spelling, which Header.Set would change and some servers insist on.
func setList(header http.Header, name string, list ...string) {
	header.Del(name)
	if len(list) > 0 {
		header[name] = []string{strings.Join(list, ", ")}
	}
}

func startOfBody(response *http.Response, reader *bufio.Reader, secrets secret.Mask) string {
	limit := maxRefusalBody + secrets.Longest()
	if response.ContentLength < 0 && len(response.TransferEncoding) == 0 {
		limit = min(limit, reader.Buffered()) // only a close would end this body, and none may come
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, int64(limit))) // the status matters more than an error here
	return strings.Join(strings.Fields(strings.ToValidUTF8(secrets.Excerpt(string(body), maxRefusalBody), "")), " ")
}
