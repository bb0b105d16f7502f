package kafka

import (
	"crypto/tls"
	"errors"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/weirflow/weir/sdk"
)

// security is what a Security Protocol needs. The protocol itself is declared beside it, as its default varies.
type security struct {
	// How to sign in. Weir has PLAIN, SCRAM-SHA-256 and SCRAM-SHA-512.
	Mechanism string `prop:"SASL Mechanism" was:"sasl.mechanism" default:"GSSAPI" values:"GSSAPI|PLAIN|SCRAM-SHA-256|SCRAM-SHA-512|AWS_MSK_IAM|OAUTHBEARER" when:"Security Protocol=SASL_PLAINTEXT|SASL_SSL"`
	// The account to sign in as.
	Username string `prop:"Username,optional,env" was:"SASL Username|sasl.username" when:"SASL Mechanism=PLAIN|SCRAM-SHA-256|SCRAM-SHA-512"`
	// The account's password.
	Password sdk.Secret `prop:"Password,optional,env" was:"SASL Password|sasl.password" when:"SASL Mechanism=PLAIN|SCRAM-SHA-256|SCRAM-SHA-512"`
	// The username and password are the id and HMAC of a delegation token.
	Token bool `prop:"Token Authentication" was:"sasl.token.auth" default:"false" when:"SASL Mechanism=SCRAM-SHA-256|SCRAM-SHA-512"`
	// The certificates to trust and to present. Without it, the system's authorities are trusted.
	TLS sdk.TLSService `prop:"SSL Context Service,optional" was:"ssl.context.service" when:"Security Protocol=SSL|SASL_SSL"`

	// For Kerberos.
	KerberosCredentials sdk.Unsupported `prop:"Kerberos Credentials Service" was:"kerberos-credentials-service" when:"SASL Mechanism=GSSAPI" why:"Weir has no Kerberos; use SCRAM or TLS"`
	// For Kerberos.
	KerberosUser sdk.Unsupported `prop:"Kerberos User Service" was:"kerberos-user-service" when:"SASL Mechanism=GSSAPI" why:"Weir has no Kerberos; use SCRAM or TLS"`
	// For Kerberos.
	KerberosService sdk.Unsupported `prop:"Kerberos Service Name" was:"sasl.kerberos.service.name" when:"SASL Mechanism=GSSAPI" why:"Weir has no Kerberos; use SCRAM or TLS"`
	// For Kerberos.
	KerberosPrincipal sdk.Unsupported `prop:"Kerberos Principal" was:"sasl.kerberos.principal" when:"SASL Mechanism=GSSAPI" why:"Weir has no Kerberos; use SCRAM or TLS"`
	// For Kerberos.
	KerberosKeytab sdk.Unsupported `prop:"Kerberos Keytab" was:"sasl.kerberos.keytab" when:"SASL Mechanism=GSSAPI" why:"Weir has no Kerberos; use SCRAM or TLS"`
	// For Amazon MSK.
	AWSProfile sdk.Unsupported `prop:"AWS Profile Name" was:"aws.profile.name" when:"SASL Mechanism=AWS_MSK_IAM" why:"Weir has no MSK IAM; use SCRAM or TLS"`
	// For OAuth.
	OAuth sdk.Unsupported `prop:"OAuth2 Access Token Provider Service" was:"oauth2-access-token-provider-service" when:"SASL Mechanism=OAUTHBEARER" why:"Weir has no OAuth for Kafka; use SCRAM or TLS"`
}

func usesSASL(protocol string) bool { return strings.HasPrefix(protocol, "SASL") }

func (s *security) validate(protocol string) error {
	if !usesSASL(protocol) {
		return nil
	}
	lacking := map[string]string{"GSSAPI": "Kerberos", "AWS_MSK_IAM": "MSK IAM", "OAUTHBEARER": "OAuth for Kafka"}
	if what, lacks := lacking[s.Mechanism]; lacks {
		return sdk.Invalid("SASL Mechanism", "is %s, and Weir has no %s; use PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512",
			s.Mechanism, what)
	}
	var problems []error
	if s.Username == "" {
		problems = append(problems, sdk.Invalid("Username", "is required for %s", s.Mechanism))
	}
	if s.Password.Reveal() == "" {
		problems = append(problems, sdk.Invalid("Password", "is required for %s", s.Mechanism))
	}
	return errors.Join(problems...)
}

// options needs the TLS service to be open.
func (s *security) options(protocol string) (options []kgo.Opt) {
	if strings.HasSuffix(protocol, "SSL") {
		config := &tls.Config{}
		if s.TLS != nil {
			config = s.TLS.TLSConfig()
		}
		options = append(options, kgo.DialTLSConfig(config))
	}
	if !usesSASL(protocol) {
		return options
	}
	account := scram.Auth{User: s.Username, Pass: s.Password.Reveal(), IsToken: s.Token}
	switch s.Mechanism {
	case "SCRAM-SHA-256":
		return append(options, kgo.SASL(account.AsSha256Mechanism()))
	case "SCRAM-SHA-512":
		return append(options, kgo.SASL(account.AsSha512Mechanism()))
	default:
		return append(options, kgo.SASL(plain.Auth{User: account.User, Pass: account.Pass}.AsMechanism()))
	}
}
