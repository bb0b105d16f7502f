package httpclient

import (
	"context"
	"errors"
	"time"

	"github.com/weirflow/weir/internal/kit/network"
	"github.com/weirflow/weir/sdk"
)

// server is what GetHTTP and PostHTTP need to reach theirs.
type server struct {
	// Whom to trust, and a certificate to show. Without it, the machine's authorities are trusted.
	TLS sdk.TLSService `prop:"SSL Context Service,optional"`
	// Who to sign in as, by Basic or Digest, once the server asks.
	User string `prop:"Username,optional"`
	// That user's password.
	Password sdk.Secret `prop:"Password,optional" when:"Username"`
	// The longest that connecting may take. Zero means 30 seconds.
	ConnectTimeout time.Duration `prop:"Connection Timeout" default:"30 sec"`
	// The longest that a request or its response may make no progress. Zero means 5 minutes.
	DataTimeout time.Duration `prop:"Data Timeout" default:"30 sec"`
	// The User-Agent header. If it is empty, Weir.
	UserAgent string `prop:"User Agent,optional"`
	proxySettings

	client *client
}

func (s *server) validate() error {
	return errors.Join(validateUser("Username", s.User), validateProxyHost("Proxy Host", s.ProxyHost))
}

func (s *server) newClient(address sdk.Expr[string]) *client {
	return &client{
		dialer: network.Dialer{Proxy: s.proxy("", sdk.Secret{}), Connect: s.ConnectTimeout, Idle: s.DataTimeout},
		tls:    s.TLS, address: address, signer: askedSigner(s.User, s.Password), maxReply: smallReply,
	}
}

func (s *server) Close(context.Context) error {
	s.client.close()
	return nil
}
