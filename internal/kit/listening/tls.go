package listening

import (
	"crypto/tls"
	"errors"

	"github.com/weirflow/weir/sdk"
)

// ServerTLS returns a server's configuration, or nil if there is no service.
func ServerTLS(service sdk.TLSService, clients tls.ClientAuthType) (*tls.Config, error) {
	if service == nil {
		return nil, nil
	}
	config := service.TLSConfig()
	switch {
	case len(config.Certificates) == 0 && config.GetCertificate == nil:
		return nil, errors.New("the SSL Context Service has no certificate for the server to show")
	case clients != tls.NoClientCert && config.ClientCAs == nil: // any certificate from a public authority would do
		return nil, errors.New("the SSL Context Service has no truststore to check clients against")
	}
	config.ClientAuth = clients
	return config, nil
}

// ClientAuth is how much a server asks of its clients' certificates.
type ClientAuth tls.ClientAuthType

// Options gives NiFi's names.
func (ClientAuth) Options() map[string]ClientAuth {
	return map[string]ClientAuth{
		"NONE": ClientAuth(tls.NoClientCert), "WANT": ClientAuth(tls.VerifyClientCertIfGiven), "REQUIRED": ClientAuth(tls.RequireAndVerifyClientCert),
	}
}
