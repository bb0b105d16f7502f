package tls

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	keystore "github.com/pavlo-v-chernykh/keystore-go/v4"
	"github.com/youmark/pkcs8"
	pkcs12 "software.sslmate.com/src/go-pkcs12"

	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/sdk"
)

// maxStore is far above any real store, and catches a wrong file.
const maxStore = 16 << 20

type passwords struct {
	store, key string
	wantKeys   bool
}

var errWrongPassword = errors.New("the password is wrong or missing")

func readStore(path, declared string, secrets passwords) (contents, error) {
	file, err := os.Open(path)
	if err != nil {
		return contents{}, err
	}
	data, err := io.ReadAll(io.LimitReader(file, maxStore+1))
	if err := errors.Join(err, file.Close()); err != nil {
		return contents{}, err
	}
	text, err := charset.Charset{}.DecodeFile(data)
	isPEM := err == nil && bytes.Contains(text, []byte("-----BEGIN "))
	switch {
	case len(data) > maxStore:
		return contents{}, fmt.Errorf("it is larger than %s", sdk.Size(maxStore))
	case declared == "PEM" && !isPEM:
		return contents{}, errors.New("it is not a PEM file, since it has no -----BEGIN line")
	case isPEM && declared != "PEM" && declared != "":
		return contents{}, fmt.Errorf("it is a PEM file, and its type is set to %s", declared)
	case isPEM:
		return readPEM(text, secrets)
	case bytes.HasPrefix(data, []byte{0xfe, 0xed, 0xfe, 0xed}):
		return readJKS(data, secrets)
	case bytes.HasPrefix(data, []byte{0xce, 0xce, 0xce, 0xce}):
		return contents{}, errors.New("it is a JCEKS file; convert it to PKCS12 with keytool -importkeystore")
	}
	if bare, err := x509.ParseCertificate(data); err == nil { // a .cer or .der file
		return contents{certificates: []*x509.Certificate{bare}}, nil
	}
	return readPKCS12(data, secrets)
}

// aroundLines finds what hides a block from pem.Decode: the indentation of pasted text, a bare CR, and the byte-order
// mark or missing line break where files were joined.
var aroundLines = regexp.MustCompile(`[\s\x{feff}]*(-----BEGIN )|[\r\n][\s\x{a0}]*`)

func readPEM(data []byte, secrets passwords) (found contents, err error) {
	data = aroundLines.ReplaceAll(data, []byte("\n$1"))
	unread := bytes.Count(data, []byte("-----BEGIN "))
	for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
		unread--
		if block.Type == "CERTIFICATE" {
			err = found.addCertificate(block.Bytes)
		} else if block.Type == "TRUSTED CERTIFICATE" {
			err = errors.New("it has a certificate with OpenSSL's own trust settings; convert it with openssl x509")
		} else if strings.HasSuffix(block.Type, "PRIVATE KEY") && secrets.wantKeys {
			var key crypto.PrivateKey
			key, err = parsePEMKey(block, secrets.key)
			found.keys = append(found.keys, key)
		}
		if err != nil {
			return found, err
		}
	}
	if unread > 0 {
		return found, errors.New("one of its PEM blocks is damaged or cut off")
	}
	return found, nil
}

func parsePEMKey(block *pem.Block, password string) (crypto.PrivateKey, error) {
	if _, encrypted := block.Headers["DEK-Info"]; encrypted {
		return nil, errors.New("the private key has OpenSSL's old encryption; convert it with openssl pkcs8 -topk8")
	}
	switch block.Type {
	case "RSA PRIVATE KEY":
		return x509.ParsePKCS1PrivateKey(block.Bytes)
	case "EC PRIVATE KEY":
		return x509.ParseECPrivateKey(block.Bytes)
	case "ENCRYPTED PRIVATE KEY":
		if password == "" {
			return nil, errors.New(`the private key is encrypted, and the "Key Password" is missing`)
		}
		return pkcs8.ParsePKCS8PrivateKey(block.Bytes, []byte(password))
	default:
		return x509.ParsePKCS8PrivateKey(block.Bytes)
	}
}

func readPKCS12(data []byte, secrets passwords) (contents, error) {
	if secrets.key != secrets.store {
		return contents{}, errors.New(`a PKCS12 file has one password, so the "Key Password" cannot differ`)
	}
	if trusted, err := pkcs12.DecodeTrustStore(data, secrets.store); err == nil {
		return contents{certificates: trusted}, nil
	}
	key, first, others, err := pkcs12.DecodeChain(data, secrets.store)
	if err != nil {
		return contents{}, explainPKCS12(err)
	}
	return contents{keys: []crypto.PrivateKey{key}, certificates: append(others, first)}, nil
}

// explainPKCS12 goes by the library's words, since it has few kinds of error.
func explainPKCS12(err error) error {
	switch text := err.Error(); {
	case errors.Is(err, pkcs12.ErrIncorrectPassword):
		return errWrongPassword
	case strings.Contains(text, "error reading P12 data"):
		return errors.New("it is not a PEM, JKS or PKCS12 file, or it is damaged")
	case strings.Contains(text, "exactly one key bag"):
		return errors.New("it holds several private keys; copy out the one to use with keytool -importkeystore -srcalias")
	case strings.Contains(text, "private key missing"):
		return errors.New("it holds no private key, and its certificates are not marked as trusted; " +
			"for a truststore, use their PEM file or keytool -importcert")
	default:
		return err
	}
}

func readJKS(data []byte, secrets passwords) (found contents, err error) {
	store := keystore.New(keystore.WithOrderedAliases(), keystore.WithCaseExactAliases())
	err = store.Load(bytes.NewReader(data), jksPassword(secrets.store))
	// A password only proves that the file is intact. As in Java, a truststore is read without one.
	unproven := err != nil && err.Error() == "got invalid digest" && secrets.store == "" && !secrets.wantKeys
	if err != nil && !unproven {
		return found, fmt.Errorf("%w, or the file is damaged (%w)", errWrongPassword, err)
	}
	for _, alias := range store.Aliases() {
		if err := found.addEntry(store, alias, secrets); err != nil {
			return found, fmt.Errorf("entry %q: %w", alias, err)
		}
	}
	return found, nil
}

// jksPassword gives the library a byte for each of Java's characters. One beyond Latin-1 makes it a wrong password.
func jksPassword(password string) (latin1 []byte) {
	for _, r := range password {
		latin1 = append(latin1, byte(r))
	}
	return latin1
}

func (c *contents) addEntry(store keystore.KeyStore, alias string, secrets passwords) error {
	if trusted, err := store.GetTrustedCertificateEntry(alias); err == nil {
		return c.addCertificate(trusted.Certificate.Content)
	}
	chain, err := store.GetPrivateKeyEntryCertificateChain(alias)
	for _, certificate := range chain {
		err = errors.Join(err, c.addCertificate(certificate.Content))
	}
	if err != nil || !secrets.wantKeys {
		return err
	}
	entry, err := store.GetPrivateKeyEntry(alias, jksPassword(secrets.key))
	if err != nil {
		return fmt.Errorf(`the "Key Password" is wrong or missing (%w)`, err)
	}
	key, err := x509.ParsePKCS8PrivateKey(entry.PrivateKey)
	c.keys = append(c.keys, key)
	return err
}

func (c *contents) addCertificate(der []byte) error {
	certificate, err := x509.ParseCertificate(der)
	if err == nil {
		c.certificates = append(c.certificates, certificate)
	}
	return err
}
