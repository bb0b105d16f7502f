package s3

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/weirflow/weir/internal/kit/network"
)

// exchange is the last request of a call, with what the client library does not pass on: the reply's headers, and the
// cause of a broken connection.
type exchange struct {
	url    string
	status int
	header http.Header
	broken error
	// skew is how far the server's clock is ahead of ours.
	skew time.Duration
}

type exchangeKey struct{}

func (e *exchange) within(ctx context.Context) context.Context {
	return context.WithValue(ctx, exchangeKey{}, e)
}

// streamKey marks a context whose reply is an object, and so of any size.
type streamKey struct{}

// copyKey holds an io.Writer that gets a copy of the reply.
type copyKey struct{}

// maxReply is many times a page of 1,000 of the longest keys.
const maxReply = 32 << 20

// watched fills in the exchange of each request's context, and bounds the reply.
type watched struct{ next http.RoundTripper }

func (w watched) RoundTrip(request *http.Request) (*http.Response, error) {
	last, ok := request.Context().Value(exchangeKey{}).(*exchange)
	if !ok {
		last = &exchange{}
	}
	reply, err := w.next.RoundTrip(request)
	*last = exchange{url: network.Address(request.URL), broken: err}
	if err != nil {
		return nil, err
	}
	last.status, last.header = reply.StatusCode, reply.Header
	if date, err := http.ParseTime(reply.Header.Get("Date")); err == nil {
		last.skew = date.Sub(time.Now().Truncate(time.Second))
	}
	if reply.StatusCode >= http.StatusMultipleChoices || request.Context().Value(streamKey{}) == nil {
		bounded := &boundedReply{Closer: reply.Body, from: reply.Body, last: last}
		if to, ok := request.Context().Value(copyKey{}).(io.Writer); ok {
			bounded.from = io.TeeReader(reply.Body, to)
		}
		reply.Body = bounded
	}
	return reply, nil
}

type boundedReply struct {
	io.Closer
	from io.Reader
	last *exchange
	read int
}

func (r *boundedReply) Read(p []byte) (int, error) {
	if r.read > maxReply {
		return 0, fmt.Errorf("the reply is longer than %d MB", maxReply>>20)
	}
	n, err := r.from.Read(p)
	if r.read += n; err != nil && err != io.EOF {
		r.last.broken = err
	}
	return n, err
}
