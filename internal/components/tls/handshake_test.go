package tls

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"testing"
	"time"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

var (
	standard   = sdk.Service[StandardSSLContextService]()
	restricted = sdk.Service[StandardRestrictedSSLContextService]()
)

// user is a processor that hands its service's configuration to the test.
type user struct {
	TLS  sdk.TLSService                   `prop:"TLS"`
	Test interface{ keep(c *tls.Config) } `prop:"Test"`
}

func (p *user) Poll(context.Context, *sdk.Tx) error {
	p.TLS.TLSConfig().RootCAs = nil // a user's changes must stay its own
	p.Test.keep(p.TLS.TLSConfig())
	return nil
}

type opened struct {
	config *tls.Config
	log    string
}

func (o *opened) keep(c *tls.Config) { o.config = c }

// open has the engine open a service.
func open(t *testing.T, service sdk.Component, props sdktest.Props) (*opened, error) {
	t.Helper()
	o := &opened{}
	r := sdktest.Start(t, sdk.Source[user](), sdktest.Props{"TLS": sdktest.Service(service, props), "Test": o})
	_, err := r.Try()
	if verifyErr := r.Verify(); (verifyErr == nil) != (err == nil) {
		t.Errorf("the run gives %v, and Verify %v", err, verifyErr)
	}
	o.log = r.Log()
	return o, err
}

func mustOpen(t *testing.T, props sdktest.Props) *tls.Config {
	t.Helper()
	o, err := open(t, standard, props)
	if err != nil {
		t.Fatal(err)
	}
	return o.config
}

// peer is the other side, set up without the services. It knows only the root.
func (a authority) peer() *tls.Config {
	own, roots := issue("weir", newKey(), &a.root, time.Hour), x509.NewCertPool()
	roots.AddCert(a.root.certificate)
	return &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{own.certificate.Raw}, PrivateKey: own.key}},
		RootCAs:      roots, ClientCAs: roots,
	}
}

// handshake connects the two over the loopback. Each must prove itself to the other.
func handshake(client, server *tls.Config) (version uint16, err error) {
	client, server = client.Clone(), server.Clone()
	client.ServerName, server.ClientAuth = "weir", tls.RequireAndVerifyClientCert
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	near := tls.Client(must(net.Dial("tcp", listener.Addr().String())), client)
	far := tls.Server(must(listener.Accept()), server)
	defer func() { _, _, _ = listener.Close(), near.Close(), far.Close() }()

	farErr := make(chan error)
	go func() { farErr <- far.Handshake() }()
	err = errors.Join(near.Handshake(), <-farErr)
	return near.ConnectionState().Version, err
}

// wantBothWays tries a configuration as the client and as the server.
func (a authority) wantBothWays(t *testing.T, config *tls.Config) {
	t.Helper()
	_, asClient := handshake(config, a.peer())
	_, asServer := handshake(a.peer(), config)
	if asClient != nil || asServer != nil {
		t.Errorf("as the client: %v; as the server: %v", asClient, asServer)
	}
}
