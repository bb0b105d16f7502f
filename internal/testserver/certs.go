package testserver

import (
	"crypto/tls"
	"crypto/x509"
	"os"
	"path/filepath"
	"testing"
)

// CertFiles names PEM files. The CA signed the client's certificate and those of all the real servers, which
// are valid for 127.0.0.1 and localhost.
type CertFiles struct {
	CA         string
	ClientCert string
	ClientKey  string // PKCS #8, not encrypted
}

// Certs returns the certificates for the real servers.
func Certs(t testing.TB) CertFiles {
	t.Helper()
	folder := lookup(t, "WEIR_TEST_CERTS", "kafka")
	return CertFiles{
		CA:         filepath.Join(folder, "ca.pem"),
		ClientCert: filepath.Join(folder, "client.pem"),
		ClientKey:  filepath.Join(folder, "client-key.pem"),
	}
}

// ClientTLS trusts only the CA, and presents the client's certificate.
func (c CertFiles) ClientTLS(t testing.TB) *tls.Config {
	t.Helper()
	authority, err := os.ReadFile(c.CA)
	must(t, "read the CA", err)
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(authority) {
		t.Fatalf("%s holds no certificate", c.CA)
	}
	client, err := tls.LoadX509KeyPair(c.ClientCert, c.ClientKey)
	must(t, "read the client's certificate", err)
	return &tls.Config{RootCAs: roots, Certificates: []tls.Certificate{client}}
}
