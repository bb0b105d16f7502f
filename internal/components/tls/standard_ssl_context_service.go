package tls

import (
	"context"
	"crypto/tls"
	"errors"

	"github.com/weirflow/weir/sdk"
)

// StandardSSLContextService gives TLS connections a certificate to present, and the authorities to trust. It reads PEM,
// PKCS12 and JKS files when the flow starts.
type StandardSSLContextService struct {
	stores
	// The version of TLS. TLS and SSL both mean the newest that the other side has, and at least 1.2. The others allow
	// that version alone.
	Protocol string `prop:"TLS Protocol" was:"SSL Protocol" default:"TLS" values:"SSL|TLS|TLSv1.3|TLSv1.2|TLSv1.1|TLSv1"`
}

func (s *StandardSSLContextService) Validate() error {
	var outdated error
	if least, _ := versions(s.Protocol); least < tls.VersionTLS12 {
		outdated = sdk.Warning("TLS Protocol", "is %s, which is no longer safe; use TLS if the other side can", s.Protocol)
	}
	return errors.Join(s.validate(), outdated)
}

func (s *StandardSSLContextService) Open(_ context.Context, env *sdk.Env) error {
	return s.open(env, s.Protocol)
}
