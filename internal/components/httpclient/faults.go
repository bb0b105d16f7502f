package httpclient

import (
	"errors"
	"fmt"
	"net"
	"net/http"

	"github.com/weirflow/weir/internal/kit/network"
	"github.com/weirflow/weir/sdk"
)

// unfit says that no request can be made of a FlowFile's attributes.
type unfit struct{ error }

func (u unfit) Unwrap() error { return u.error }

func (r *request) describe(err error) error {
	return fmt.Errorf("%s %s: %w", r.method, network.Address(r.url), err)
}

// blame says what was tried, and marks the fault as transient or as one of the settings. What is left unmarked is the
// data's own. That includes a bad certificate or an unknown name of a server that the data chose, since one such
// FlowFile must not hold up the others.
func (c *client) blame(r *request, err error) error {
	err = r.describe(err)
	refused, answered := errors.AsType[*refusal](err)
	proxy, byProxy := errors.AsType[*network.ProxyRefusal](err)
	lookup, byLookup := errors.AsType[*net.DNSError](err)
	switch {
	case sdk.IsHalt(err), sdk.IsTransient(err): // from the provider of tokens
		return err
	case answered && network.PassingStatus(refused.status):
		return sdk.Transient(err)
	case answered && refused.status == http.StatusUnauthorized && c.isOwn(r), byProxy && proxy.SignIn, network.Misconfigured(err) && c.isOwn(r):
		return sdk.Halt(err)
	case answered, byLookup && lookup.IsNotFound && c.httpProxy(r.url) == nil && lookup.Name == r.url.Hostname() && !c.isOwn(r):
		return err
	}
	return network.Classify(err)
}

func (c *client) isOwn(r *request) bool {
	server := ownServer(c.address)
	return server != nil && sameServer(server, r.url)
}

// javaClass names a fault as NiFi would, for the flows that route on that.
func javaClass(err error) string {
	op, byOperation := errors.AsType[*net.OpError](err)
	timed, byClock := errors.AsType[net.Error](err)
	switch {
	case is[unfit](err):
		return "java.lang.IllegalArgumentException"
	case is[*net.DNSError](err):
		return "java.net.UnknownHostException"
	case byClock && timed.Timeout():
		return "java.net.SocketTimeoutException"
	case network.Misconfigured(err) && !is[*network.ProxyRefusal](err):
		return "javax.net.ssl.SSLHandshakeException"
	case byOperation && op.Op == "dial":
		return "java.net.ConnectException"
	case byOperation:
		return "java.net.SocketException"
	}
	return "java.io.IOException"
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
