package tls

import (
	"bytes"
	"crypto"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"slices"
)

// contents is what a store holds, in no certain order.
type contents struct {
	keys         []crypto.PrivateKey
	certificates []*x509.Certificate
}

// identities joins each private key with its certificate and that one's issuers.
func (c contents) identities() (all []tls.Certificate, err error) {
	if len(c.keys) == 0 {
		return nil, errNoKey
	}
	for _, key := range c.keys {
		leaf := c.certificateOf(key)
		if leaf == nil {
			return nil, errors.New("none of its certificates belongs to the private key")
		}
		all = append(all, tls.Certificate{PrivateKey: key, Leaf: leaf, Certificate: c.chainOf(leaf)})
	}
	return all, nil
}

var errNoKey = errors.New("it holds no private key; is it the truststore?")

// certificateOf prefers the certificate that lasts longest, since a renewal often keeps the key.
func (c contents) certificateOf(key crypto.PrivateKey) (leaf *x509.Certificate) {
	signer, ok := key.(crypto.Signer)
	if !ok {
		return nil
	}
	for _, candidate := range c.certificates {
		public, ok := candidate.PublicKey.(interface{ Equal(crypto.PublicKey) bool })
		if ok && public.Equal(signer.Public()) && (leaf == nil || candidate.NotAfter.After(leaf.NotAfter)) {
			leaf = candidate
		}
	}
	return leaf
}

// chainOf returns leaf and whichever certificates lead on from it, those of a cross-signed authority included.
func (c contents) chainOf(leaf *x509.Certificate) (encoded [][]byte) {
	chain := []*x509.Certificate{leaf}
	for i := 0; i < len(chain); i++ {
		encoded = append(encoded, chain[i].Raw)
		for _, candidate := range c.certificates {
			if bytes.Equal(candidate.RawSubject, chain[i].RawIssuer) && !slices.ContainsFunc(chain, candidate.Equal) {
				chain = append(chain, candidate)
			}
		}
	}
	return encoded
}
