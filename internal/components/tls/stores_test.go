package tls

import (
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/youmark/pkcs8"
	"golang.org/x/text/encoding/unicode"
	pkcs12 "software.sslmate.com/src/go-pkcs12"

	"github.com/weirflow/weir/sdk/sdktest"
)

const password = "s3cret-store"

func (a authority) keystorePEM() string {
	return a.leaf.keyPEM() + a.leaf.certificatePEM() + a.middle.certificatePEM()
}

func (a authority) keyP12(encoder *pkcs12.Encoder) []byte {
	return must(encoder.Encode(a.leaf.key, a.leaf.certificate, []*x509.Certificate{a.middle.certificate}, password))
}

// with returns settings for both stores in PEM, changed by props.
func (a authority) with(t *testing.T, props sdktest.Props) sdktest.Props {
	all := sdktest.Props{"Keystore Filename": save(t, a.keystorePEM()), "Truststore Filename": save(t, a.root.certificatePEM())}
	maps.Copy(all, props)
	return all
}

func TestEachFormatMakesAHandshake(t *testing.T) {
	a := newAuthority()
	chain := a.leaf.certificatePEM() + a.middle.certificatePEM()
	rsaKey := must(rsa.GenerateKey(rand.Reader, 2048))
	expired := issue("weir", a.leaf.key, &a.middle, -time.Hour)
	roots := []*x509.Certificate{a.root.certificate}
	for name, props := range map[string]sdktest.Props{
		"PEM":                    {"Keystore Type": "PEM", "Truststore Type": "pem"},
		"PEM in any order":       {"Keystore Filename": save(t, a.middle.certificatePEM()+a.leaf.certificatePEM()+a.leaf.keyPEM())},
		"a bare DER certificate": {"Truststore Filename": save(t, a.root.certificate.Raw)},
		"PEM that was renewed":   {"Keystore Filename": save(t, expired.certificatePEM()+a.keystorePEM())},
		"PEM with the key apart": {"Keystore Filename": save(t, chain), "Private Key Filename": save(t, a.leaf.keyPEM())},
		"PEM with an EC key": {
			"Keystore Filename": save(t, chain+block("EC PRIVATE KEY", must(x509.MarshalECPrivateKey(a.leaf.key.(*ecdsa.PrivateKey))))),
		},
		"PEM with an RSA key": {
			"Keystore Filename": save(t, issue("weir", rsaKey, &a.root, time.Hour).certificatePEM()+block("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(rsaKey))),
		},
		"PEM with an encrypted key": {
			"Keystore Filename": save(t, chain+block("ENCRYPTED PRIVATE KEY", must(pkcs8.MarshalPrivateKey(a.leaf.key, []byte(password), nil)))),
			"key-password":      password,
		},
		"PKCS12": {
			"Keystore Filename": save(t, a.keyP12(pkcs12.Modern)), "Keystore Password": password, "Keystore Type": "PKCS12",
			"Truststore Filename": save(t, must(pkcs12.Modern.EncodeTrustStore(roots, password))), "Truststore Password": password,
		},
		"old PKCS12 that is called JKS": {
			"Keystore Filename": save(t, a.keyP12(pkcs12.LegacyRC2)), "Keystore Password": password, "Keystore Type": "JKS",
			"Truststore Filename": save(t, must(pkcs12.Passwordless.EncodeTrustStore(roots, ""))),
		},
		"JKS": {
			"Keystore Filename": save(t, a.keyJKS(password, password)), "Keystore Password": password, "Keystore Type": "JKS",
			"Truststore Filename": save(t, a.trustJKS(password)), "Truststore Password": password, "Truststore Type": "JKS",
		},
		"JKS with a key password, and trust without any": {
			"Keystore Filename": save(t, a.keyJKS(password, "cl\xe9-key")), "Keystore Password": password, "Key Password": "clé-key",
			"Truststore Filename": save(t, a.trustJKS(password)),
		},
	} {
		t.Run(name, func(t *testing.T) { a.wantBothWays(t, mustOpen(t, a.with(t, props))) })
	}
}

func TestPEMAsPeopleSaveIt(t *testing.T) {
	a := newAuthority()
	replace := func(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }
	for name, change := range map[string]func(string) string{
		"CRLF":                   replace("\n", "\r\n"),
		"CR":                     replace("\n", "\r"),
		"indented":               replace("\n", "\n    "),
		"spaces at line ends":    replace("\n", " \t\n"),
		"blank lines":            replace("\n", "\n\n"),
		"joined, each with mark": replace("-----BEGIN", "\ufeff-----BEGIN"),
		"joined without breaks":  replace("KEY-----\n-", "KEY------", "CERTIFICATE-----\n-", "CERTIFICATE------"),
		"with remarks":           replace("-----BEGIN", "Bag Attributes\n  friendlyName: Zo\xeb\n-----BEGIN"),
		"UTF-16": func(text string) string {
			return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text))
		},
	} {
		t.Run(name, func(t *testing.T) {
			a.wantBothWays(t, mustOpen(t, sdktest.Props{
				"Keystore Filename": save(t, change(a.keystorePEM())), "Truststore Filename": save(t, change(a.root.certificatePEM())),
			}))
		})
	}
}

func TestOnlyTheTruststoreIsTrusted(t *testing.T) {
	a, stranger := newAuthority(), newAuthority()
	config := mustOpen(t, a.with(t, sdktest.Props{"Truststore Filename": save(t, stranger.root.certificatePEM())}))
	_, asClient := handshake(config, a.peer())
	_, asServer := handshake(a.peer(), config)
	if asClient == nil || asServer == nil {
		t.Errorf("as the client: %v; as the server: %v", asClient, asServer)
	}
	if config := mustOpen(t, nil); config.RootCAs != nil || config.InsecureSkipVerify {
		t.Error("without a truststore, the system's authorities must decide")
	}
}

func TestTheProtocolLimitsTheVersion(t *testing.T) {
	a := newAuthority()
	for _, c := range []struct {
		protocol   string
		peer, want uint16
	}{
		{"TLS", tls.VersionTLS13, tls.VersionTLS13},
		{"SSL", tls.VersionTLS12, tls.VersionTLS12},
		{"TLS", tls.VersionTLS11, 0},
		{"TLSv1.2", tls.VersionTLS13, tls.VersionTLS12},
		{"TLSv1.3", tls.VersionTLS12, 0},
		{"TLSv1.1", tls.VersionTLS13, tls.VersionTLS11},
	} {
		peer := a.peer()
		peer.MinVersion, peer.MaxVersion = tls.VersionTLS10, c.peer
		got, err := handshake(mustOpen(t, a.with(t, sdktest.Props{"SSL Protocol": c.protocol})), peer)
		if (err == nil) != (c.want != 0) || err == nil && got != c.want {
			t.Errorf("%s with up to %s gave %s, %v", c.protocol, tls.VersionName(c.peer), tls.VersionName(got), err)
		}
	}
}

func TestABadStoreStopsTheFlowWithItsCause(t *testing.T) {
	a := newAuthority()
	const wrong = "s3cret-wrong"
	p12, jks := save(t, a.keyP12(pkcs12.Modern)), save(t, a.keyJKS(password, "other-key"))
	encrypted := save(t, a.leaf.certificatePEM()+block("ENCRYPTED PRIVATE KEY", must(pkcs8.MarshalPrivateKey(a.leaf.key, []byte(password), nil))))
	for _, c := range []struct {
		want  string
		props sdktest.Props
	}{
		{"open missing.p12", sdktest.Props{"Keystore Filename": "missing.p12"}},
		{"password is wrong", sdktest.Props{"Keystore Filename": p12, "Keystore Password": wrong}},
		{"password is wrong", sdktest.Props{"Keystore Filename": jks, "Keystore Password": wrong}},
		{"password is wrong or missing", sdktest.Props{"Keystore Filename": jks}},
		{"password is wrong", sdktest.Props{"Truststore Filename": save(t, a.trustJKS(password)), "Truststore Password": wrong}},
		{`"Key Password" is wrong or missing`, sdktest.Props{"Keystore Filename": jks, "Keystore Password": password}},
		{`"Key Password" cannot differ`, sdktest.Props{"Keystore Filename": p12, "Keystore Password": password, "Key Password": wrong}},
		{`"Key Password" is missing`, sdktest.Props{"Keystore Filename": encrypted}},
		{"incorrect password", sdktest.Props{"Keystore Filename": encrypted, "Key Password": wrong}},
		{"is it the truststore?", sdktest.Props{"Keystore Filename": save(t, a.root.certificatePEM())}},
		{"none of its certificates", sdktest.Props{"Keystore Filename": save(t, a.root.certificatePEM()+a.leaf.keyPEM())}},
		{"holds no certificate", sdktest.Props{"Truststore Filename": save(t, a.leaf.keyPEM())}},
		{"damaged or cut off", sdktest.Props{"Truststore Filename": save(t, a.root.certificatePEM()+a.middle.certificatePEM()[:200])}},
		{"damaged", sdktest.Props{"Truststore Filename": save(t, a.trustJKS(password)[:100])}},
		{"JCEKS", sdktest.Props{"Truststore Filename": save(t, "\xce\xce\xce\xce")}},
		{"OpenSSL's own trust", sdktest.Props{"Truststore Filename": save(t, block("TRUSTED CERTIFICATE", a.root.certificate.Raw))}},
		{"its type is set to JKS", sdktest.Props{"Keystore Type": "JKS"}},
		{"no -----BEGIN line", sdktest.Props{"Keystore Filename": p12, "Keystore Type": "PEM"}},
		{"not a PEM, JKS or PKCS12 file", sdktest.Props{"Truststore Filename": save(t, "")}},
	} {
		o, err := open(t, standard, a.with(t, c.props))
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error()+o.log, "s3cret") {
			t.Errorf("got %v, want it to say %q, and no password", err, c.want)
		}
	}
}

func TestAnExpiredCertificateIsWarnedOf(t *testing.T) {
	expired := issue("weir", newKey(), nil, -time.Hour)
	o, err := open(t, restricted, sdktest.Props{"Keystore Filename": save(t, expired.keyPEM()+expired.certificatePEM())})
	if err != nil || !strings.Contains(o.log, "has expired") {
		t.Errorf("got %v, and the log %q", err, o.log)
	}
}
