package tls

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/weirflow/weir/sdk"
)

// stores is what both services have in common.
type stores struct {
	// The file with this side's private key and certificate chain. A client needs one only if the server asks for it.
	Keystore string `prop:"Keystore Filename,optional,env"`
	// The password of the keystore.
	KeystorePassword sdk.Secret `prop:"Keystore Password,optional" when:"Keystore Filename"`
	// The password of the private key, if it differs from the keystore's. In PKCS12 it cannot.
	KeyPassword sdk.Secret `prop:"Key Password,optional" was:"key-password" when:"Keystore Filename"`
	// The format of the keystore. If it is not set, the file tells. As in Java, JKS and PKCS12 each read both.
	// BCFKS is refused.
	KeystoreType string `prop:"Keystore Type,optional" values:"PEM|PKCS12|JKS|BCFKS" when:"Keystore Filename"`
	// The PEM file with the private key, if a PEM keystore has only the certificates.
	PrivateKey string `prop:"Private Key Filename,optional,env" when:"Keystore Filename"`
	// The file with the certificates to trust: all that it holds, and no others. It may be one certificate in DER.
	// Without it, the system's authorities are trusted.
	Truststore string `prop:"Truststore Filename,optional,env"`
	// The password of the truststore.
	TruststorePassword sdk.Secret `prop:"Truststore Password,optional" when:"Truststore Filename"`
	// The format of the truststore, as for the keystore.
	TruststoreType string `prop:"Truststore Type,optional" values:"PEM|PKCS12|JKS|BCFKS" when:"Truststore Filename"`

	config      *tls.Config
	authorities []*x509.Certificate
}

// Confine leaves only trust in the system's authorities, since every store is a file.
func (s *stores) Confine() error {
	var problems []error
	for _, store := range [][2]string{{"Keystore Filename", s.Keystore}, {"Truststore Filename", s.Truststore}} {
		if store[1] != "" {
			problems = append(problems, sdk.Invalid(store[0], "names a file"))
		}
	}
	return errors.Join(problems...)
}

func (s *stores) validate() error {
	var problems []error
	for _, store := range [][2]string{{"Keystore Type", s.KeystoreType}, {"Truststore Type", s.TruststoreType}} {
		if store[1] == "BCFKS" {
			problems = append(problems, sdk.Invalid(store[0], "cannot be BCFKS; convert the store to PKCS12 with keytool -importkeystore"))
		}
	}
	if s.PrivateKey != "" && cmp.Or(s.KeystoreType, "PEM") != "PEM" {
		problems = append(problems, sdk.Invalid("Private Key Filename", "goes only with a PEM keystore"))
	}
	return errors.Join(problems...)
}

func (s *stores) open(env *sdk.Env, protocol string) (err error) {
	if s.config, s.authorities, err = s.load(); err != nil {
		return err
	}
	s.config.MinVersion, s.config.MaxVersion = versions(protocol)
	for _, own := range s.config.Certificates {
		if time.Now().After(own.Leaf.NotAfter) {
			env.Log().Warn("The keystore's certificate has expired", "subject", own.Leaf.Subject, "on", own.Leaf.NotAfter)
		}
	}
	return nil
}

func (s *stores) Verify(context.Context) error {
	_, _, err := s.load()
	return err
}

func (s *stores) TLSConfig() *tls.Config {
	config := s.config.Clone()
	config.Certificates = slices.Clone(config.Certificates)
	if config.RootCAs != nil {
		config.RootCAs, config.ClientCAs = config.RootCAs.Clone(), config.ClientCAs.Clone()
	}
	return config
}

// Authorities lists the truststore, which a tls.Config cannot, so that the service can be used from a plug-in.
func (s *stores) Authorities() []*x509.Certificate { return s.authorities }

func versions(protocol string) (least, most uint16) {
	only, ok := map[string]uint16{
		"TLSv1": tls.VersionTLS10, "TLSv1.1": tls.VersionTLS11, "TLSv1.2": tls.VersionTLS12, "TLSv1.3": tls.VersionTLS13,
	}[protocol]
	if !ok {
		return tls.VersionTLS12, 0
	}
	return only, only
}

func (s *stores) load() (config *tls.Config, authorities []*x509.Certificate, err error) {
	config = &tls.Config{}
	if s.Keystore != "" {
		if config.Certificates, err = s.identities(); err != nil {
			return nil, nil, fmt.Errorf("read the keystore %s: %w", s.Keystore, err)
		}
	}
	if s.Truststore != "" {
		if authorities, err = s.trusted(); err != nil {
			return nil, nil, fmt.Errorf("read the truststore %s: %w", s.Truststore, err)
		}
		config.RootCAs = x509.NewCertPool()
		for _, certificate := range authorities {
			config.RootCAs.AddCert(certificate)
		}
		config.ClientCAs = config.RootCAs
	}
	return config, authorities, nil
}

func (s *stores) identities() ([]tls.Certificate, error) {
	password := s.KeystorePassword.Reveal()
	secrets := passwords{store: password, key: cmp.Or(s.KeyPassword.Reveal(), password), wantKeys: true}
	found, err := readStore(s.Keystore, s.KeystoreType, secrets)
	if err != nil {
		return nil, err
	}
	if s.PrivateKey != "" {
		apart, err := readStore(s.PrivateKey, "PEM", secrets)
		if err != nil {
			return nil, fmt.Errorf("its private key %s: %w", s.PrivateKey, err)
		}
		found.keys = apart.keys
	}
	return found.identities()
}

func (s *stores) trusted() ([]*x509.Certificate, error) {
	password := s.TruststorePassword.Reveal()
	found, err := readStore(s.Truststore, s.TruststoreType, passwords{store: password, key: password})
	if err != nil {
		return nil, err
	}
	if len(found.certificates) == 0 {
		return nil, errors.New("it holds no certificate")
	}
	return found.certificates, nil
}
