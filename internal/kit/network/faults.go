package network

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/weirflow/weir/sdk"
)

const excerptSize = 512

// Classify marks a lost or refused connection, and a timeout, as transient. Other errors come back as they are,
// among them those that Misconfigured knows.
func Classify(err error) error {
	if err == nil || sdk.IsTransient(err) || Misconfigured(err) || !passing(err) {
		return err
	}
	return sdk.Transient(err)
}

// Misconfigured reports a fault that only other settings mend: a certificate that one side does not accept, a server
// that speaks no TLS, or a proxy that will not carry the connection.
func Misconfigured(err error) bool {
	if refusal, ok := errors.AsType[*ProxyRefusal](err); ok {
		return !refusal.Passing
	}
	for cause := err; cause != nil; cause = errors.Unwrap(cause) {
		// crypto/tls has no exported type for an alert from the other side.
		if op, ok := cause.(*net.OpError); ok && op.Op == "remote error" { //nolint:errorlint // the loop unwraps
			return op.Err.Error() != "tls: internal error"
		}
	}
	return is[*tls.CertificateVerificationError](err) || is[tls.RecordHeaderError](err) || errors.Is(err, http.ErrSchemeMismatch)
}

func passing(err error) bool {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err // it is a net.Error whatever its cause
	}
	if is[*net.AddrError](err) {
		return false
	}
	if is[*net.OpError](err) || is[*net.DNSError](err) || is[*ProxyRefusal](err) {
		return true
	}
	if timed, ok := errors.AsType[net.Error](err); ok && timed.Timeout() {
		return true
	}
	for _, lost := range []error{io.EOF, io.ErrUnexpectedEOF, net.ErrClosed, context.DeadlineExceeded} {
		if errors.Is(err, lost) {
			return true
		}
	}
	// net/http exports no types for these.
	for _, lost := range []string{"server closed idle connection", "transport connection broken", "GOAWAY", "http2: client conn", "stream error: stream ID"} {
		if strings.Contains(err.Error(), lost) {
			return true
		}
	}
	return false
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// PassingStatus reports whether an HTTP status says that the same request may succeed later.
func PassingStatus(code int) bool {
	return code == http.StatusRequestTimeout || code == http.StatusTooManyRequests || code/100 == 5
}

// Excerpt reads the start of an error reply, as one line for a message.
func Excerpt(body io.Reader) string {
	start, _ := io.ReadAll(io.LimitReader(body, excerptSize)) // the status is the error, and this only explains it
	return strings.Join(strings.Fields(strings.ToValidUTF8(string(start), "")), " ")
}

// RetryAfter is how long a reply asks its client to wait, or zero.
func RetryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if when, err := http.ParseTime(value); err == nil {
		return max(time.Until(when), 0)
	}
	return 0
}

// Address is a URL without the parts that may hold secrets, for provenance and messages.
func Address(u *url.URL) string {
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path, RawPath: u.RawPath}).String()
}
