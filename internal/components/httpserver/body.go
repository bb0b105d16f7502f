package httpserver

import (
	"context"
	"io"
	"net/http"
	"time"

	"golang.org/x/time/rate"

	"github.com/weirflow/weir/sdk"
)

// stride is how much of a body must pass, in either direction, within each Client Timeout. A limit on each read alone
// would let a client hold its place for ever with a byte now and then.
const stride = 16 << 10

// pacedBody holds a client to the stride, and all clients together to a rate.
type pacedBody struct {
	ctx      context.Context
	body     io.Reader
	control  *http.ResponseController
	timeout  time.Duration
	throttle *rate.Limiter // nil for none
	due      int           // bytes before the deadline moves on
	ended    bool          // a deadline would now end the request while it waits for its answer
}

func (b *pacedBody) Read(p []byte) (int, error) {
	if b.due <= 0 && !b.ended {
		b.due = stride
		_ = b.control.SetReadDeadline(time.Now().Add(b.timeout)) // if the connection is gone, so the read will say
	}
	if b.throttle != nil {
		p = p[:min(len(p), b.throttle.Burst())]
	}
	n, err := b.body.Read(p)
	b.ended = err != nil
	if b.due -= n; b.throttle != nil && n > 0 {
		if b.due = 0; b.throttle.WaitN(b.ctx, n) != nil {
			return n, stopping()
		}
	}
	return n, err
}

// bounded fails once more than limit bytes have been read.
type bounded struct {
	from     io.Reader
	limit    sdk.Size
	property string
	read     int64
}

func (b *bounded) Read(p []byte) (int, error) {
	n, err := b.from.Read(p)
	if b.read += int64(n); b.read > int64(b.limit) {
		return 0, tooLarge(b.limit, b.property)
	}
	return n, err
}

func tooLarge(limit sdk.Size, property string) error {
	return refuse(http.StatusRequestEntityTooLarge, "the body is larger than %s, the %s", limit, property)
}

// pacedReply holds a client to the stride while it takes an answer.
type pacedReply struct {
	to      http.ResponseWriter
	timeout time.Duration
}

func (r pacedReply) allowStride() {
	_ = http.NewResponseController(r.to).SetWriteDeadline(time.Now().Add(r.timeout)) // if the connection is gone, so the write will say
}

func (r pacedReply) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		r.allowStride()
		var n int
		n, err = r.to.Write(p[written:min(len(p), written+stride)])
		written += n
	}
	return written, err
}
