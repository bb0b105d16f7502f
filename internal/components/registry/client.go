package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/weirflow/weir/internal/formats/avro"
	"github.com/weirflow/weir/sdk"
)

// maxAnswerBytes has room for the longest schema, escaped as a JSON string.
const maxAnswerBytes = 4 * avro.MaxSchemaBytes

// client reads from the servers of one registry.
//
// Only the registry's own word that it has no such thing is final. All else is transient, even a wrong password or
// address, since it is no message's fault.
type client struct {
	urls    []string
	header  http.Header
	timeout time.Duration
	// missing tells whether a refusal is the registry's own word for "no such thing".
	missing func(*refusal) bool

	http      *http.Client
	preferred atomic.Int64 // the place in urls of the server that answered last
}

// reply is the body of an answer. Servers in front of a registry answer 200 too, so each says whether it makes sense.
type reply interface{ complete() bool }

// refusal is an answer with another status than 200.
type refusal struct {
	status  int
	code    int // the registry's own, if the body has one
	message string
}

func (r *refusal) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("%d %s", r.status, http.StatusText(r.status)))
	if r.message != "" {
		text += fmt.Sprintf(" (%.200q)", r.message)
	}
	switch {
	case r.status == http.StatusUnauthorized || r.status == http.StatusForbidden:
		text += "; check the user, its password and its rights"
	case r.status == http.StatusNotFound && r.code <= r.status || r.status/100 == 3: // a registry's own codes are longer
		text += "; check the URL"
	}
	return text
}

func (c *client) open(certificates sdk.TLSService) {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, IdleConnTimeout: time.Minute}
	if certificates != nil {
		transport.TLSClientConfig = certificates.TLSConfig()
	}
	// A redirect would take the user's headers, which may be tokens, to another host.
	c.http = &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

// get asks one server after another. One that lacks the thing may be behind the others, so they are asked too.
func get[T reply](ctx context.Context, c *client, path string) (none T, _ error) {
	var faults []error
	var missing *refusal
	first := int(c.preferred.Load())
	for n := range c.urls {
		place := (first + n) % len(c.urls)
		body, err := ask[T](ctx, c, c.urls[place], path)
		if err == nil {
			c.preferred.Store(int64(place))
			return body, nil
		}
		if r, ok := errors.AsType[*refusal](err); ok && c.missing(r) {
			missing = r
		}
		faults = append(faults, err)
	}
	if missing != nil {
		return none, fmt.Errorf("the registry does not have it: %w", missing)
	}
	return none, sdk.Transient(errors.Join(faults...))
}

// verify asks every server, so that a spare one is known to work before it is needed.
func verify[T reply](ctx context.Context, c *client, path string) error {
	var faults []error
	for _, base := range c.urls {
		_, err := ask[T](ctx, c, base, path)
		faults = append(faults, err)
	}
	return errors.Join(faults...)
}

func ask[T reply](ctx context.Context, c *client, base, path string) (body T, _ error) {
	data, err := c.download(ctx, base+path)
	if err == nil && (json.Unmarshal(data, &body) != nil || !body.complete()) {
		err = errors.New("the answer is not a schema registry's; check the URL")
	}
	if err != nil {
		return body, fmt.Errorf("ask %s: %w", base, err)
	}
	return body, nil
}

func (c *client) download(ctx context.Context, address string) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.timeout, fmt.Errorf("no answer within the Communications Timeout of %s", c.timeout))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header, request.Host = c.header, c.header.Get("Host")
	response, err := c.http.Do(request)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return nil, wrapped.Err // it repeats the address
	} else if err != nil {
		return nil, err
	}
	defer response.Body.Close() //nolint:errcheck // it was only read

	data, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes+1))
	switch {
	case response.StatusCode != http.StatusOK:
		return nil, refusalOf(response.StatusCode, data)
	case len(data) > maxAnswerBytes:
		return nil, fmt.Errorf("the answer is longer than the limit of %d MB", maxAnswerBytes>>20)
	}
	return data, err
}

func refusalOf(status int, data []byte) *refusal {
	var body struct {
		ConfluentCode      int    `json:"error_code"`
		ConfluentMessage   string `json:"message"`
		HortonworksCode    int    `json:"responseCode"`
		HortonworksMessage string `json:"responseMessage"`
	}
	_ = json.Unmarshal(data, &body) // any other body, such as a proxy's page, says nothing
	return &refusal{status, cmp.Or(body.ConfluentCode, body.HortonworksCode), cmp.Or(body.ConfluentMessage, body.HortonworksMessage)}
}
