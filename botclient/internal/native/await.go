package native

import (
	"io"

	"github.com/arena/arena/proto"
)

// Await is for callers that can block. It skips frames up to one of the wanted
// type, and decodes that. A Close before it comes back as the error.
func Await(r io.Reader, wanted proto.Type, decode func(body []byte) error) error {
	for {
		frame, err := proto.ReadFrame(r, proto.MaxServerFrame)
		switch {
		case err != nil:
			return err
		case frame.Type == wanted:
			return decode(frame.Body)
		case frame.Type == proto.TypeClose:
			return closeError(frame.Body)
		}
	}
}

func closeError(body []byte) error {
	var closed proto.Close
	if err := closed.Decode(body); err != nil {
		return err
	}
	return closed
}
