package tls

import (
	"context"

	"github.com/weirflow/weir/sdk"
)

// StandardRestrictedSSLContextService gives TLS connections a certificate to present, and the authorities to trust. It
// is StandardSSLContextService without the versions of TLS before 1.2.
type StandardRestrictedSSLContextService struct {
	stores
	// The version of TLS. TLS means the newest that the other side has, and at least 1.2. The others allow that version
	// alone.
	Protocol string `prop:"TLS Protocol" was:"SSL Protocol" default:"TLS" values:"TLS|TLSv1.3|TLSv1.2"`
}

func (s *StandardRestrictedSSLContextService) Validate() error { return s.validate() }

func (s *StandardRestrictedSSLContextService) Open(_ context.Context, env *sdk.Env) error {
	return s.open(env, s.Protocol)
}
