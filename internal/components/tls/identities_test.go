package tls

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"os"
	"path/filepath"
	"testing"
	"time"

	keystore "github.com/pavlo-v-chernykh/keystore-go/v4"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type identity struct {
	key         crypto.Signer
	certificate *x509.Certificate
}

func newKey() *ecdsa.PrivateKey { return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

// issue signs a certificate for key, with issuer or else with key itself.
func issue(name string, key crypto.Signer, issuer *identity, lasts time.Duration) identity {
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, DNSNames: []string{name},
		NotBefore: time.Now().Add(-48 * time.Hour), NotAfter: time.Now().Add(lasts),
		IsCA: true, BasicConstraintsValid: true,
	}
	if issuer == nil {
		issuer = &identity{key, template}
	}
	der := must(x509.CreateCertificate(rand.Reader, template, issuer.certificate, key.Public(), issuer.key))
	return identity{key, must(x509.ParseCertificate(der))}
}

// authority is a root, an intermediate under it, and a leaf for "weir" under that.
type authority struct{ root, middle, leaf identity }

func newAuthority() (a authority) {
	a.root = issue("root", newKey(), nil, time.Hour)
	a.middle = issue("middle", newKey(), &a.root, time.Hour)
	a.leaf = issue("weir", newKey(), &a.middle, time.Hour)
	return a
}

func block(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

func (i identity) certificatePEM() string { return block("CERTIFICATE", i.certificate.Raw) }
func (i identity) keyDER() []byte         { return must(x509.MarshalPKCS8PrivateKey(i.key)) }
func (i identity) keyPEM() string         { return block("PRIVATE KEY", i.keyDER()) }

func (i identity) inJKS() keystore.Certificate {
	return keystore.Certificate{Type: "X509", Content: i.certificate.Raw}
}

func (a authority) keyJKS(storePassword, keyPassword string) []byte {
	store := keystore.New()
	entry := keystore.PrivateKeyEntry{PrivateKey: a.leaf.keyDER(), CertificateChain: []keystore.Certificate{a.leaf.inJKS(), a.middle.inJKS()}}
	return encodeJKS(must(store, store.SetPrivateKeyEntry("weir", entry, []byte(keyPassword))), storePassword)
}

func (a authority) trustJKS(password string) []byte {
	store := keystore.New()
	entry := keystore.TrustedCertificateEntry{Certificate: a.root.inJKS()}
	return encodeJKS(must(store, store.SetTrustedCertificateEntry("root", entry)), password)
}

func encodeJKS(store keystore.KeyStore, password string) []byte {
	var out bytes.Buffer
	return must(&out, store.Store(&out, []byte(password))).Bytes()
}

func save[T string | []byte](t *testing.T, content T) string {
	path := filepath.Join(t.TempDir(), "store")
	return must(path, os.WriteFile(path, []byte(content), 0o600))
}
