package wire

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
)

// A TLS configuration crosses as all that Weir's services put in one: versions, identities and authorities.

type tlsStandIn struct{ *Service }

// TLSConfig panics sooner than give a configuration that trusts others than the user chose.
func (s tlsStandIn) TLSConfig() *tls.Config {
	config := &tls.Config{}
	var faults []error
	err := s.call(context.Background(), opTLS, nil, func(*Writer) {}, func(_ *Talk, r *Reader) {
		config.MinVersion, config.MaxVersion = uint16(r.Uint()), uint16(r.Uint())
		config.Certificates = ReadList(r, func() (own tls.Certificate) {
			var badKey, badLeaf error
			own.PrivateKey, badKey = x509.ParsePKCS8PrivateKey(r.Bytes())
			if own.Certificate = ReadList(r, r.Bytes); len(own.Certificate) > 0 {
				own.Leaf, badLeaf = x509.ParseCertificate(own.Certificate[0])
			}
			faults = append(faults, badKey, badLeaf)
			return own
		})
		if !r.Bool() {
			return
		}
		config.RootCAs = x509.NewCertPool()
		for _, encoded := range ReadList(r, r.Bytes) {
			if authority, err := x509.ParseCertificate(encoded); err == nil {
				config.RootCAs.AddCert(authority)
			} else {
				faults = append(faults, err)
			}
		}
		config.ClientCAs = config.RootCAs.Clone()
	})
	if err = errors.Join(append(faults, err)...); err != nil {
		panic(fmt.Sprintf("get the TLS configuration of a %s: %v", s.Type, err))
	}
	return config
}

func serveTLS(service trustingTLS, _ *Talk, _ *Reader, out *Writer) error {
	config := service.TLSConfig()
	out.Uint(uint64(config.MinVersion)).Uint(uint64(config.MaxVersion)).Count(len(config.Certificates))
	for _, own := range config.Certificates {
		key, err := x509.MarshalPKCS8PrivateKey(own.PrivateKey)
		if err != nil {
			return err
		}
		out.Bytes(key).Count(len(own.Certificate))
		for _, encoded := range own.Certificate {
			out.Bytes(encoded)
		}
	}
	authorities := service.Authorities()
	out.Bool(config.RootCAs != nil).Count(len(authorities))
	for _, authority := range authorities {
		out.Bytes(authority.Raw)
	}
	return nil
}
