package s3

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/weirflow/weir/internal/kit/network"
	"github.com/weirflow/weir/sdk"
)

// Credentials is what a step needs of an AWSCredentialsProviderControllerService.
type Credentials interface {
	AWSCredentials(ctx context.Context) (credentials.Value, error)
}

// AWSCredentialsProviderControllerService says as whom the S3 steps sign their requests.
//
// Give it one of: two keys, a Credentials File, a Profile Name, anonymous access, or the machine's default credentials.
// With those it may then assume a role. Unlike NiFi, it takes the machine's credentials only when it is told to.
type AWSCredentialsProviderControllerService struct {
	// Takes the first that the machine has of: the AWS_ variables, the default profile, a web identity token, and the
	// role of its container or EC2 instance.
	Default bool `prop:"Use Default Credentials" was:"default-credentials" default:"false"`
	// The public half of the key pair.
	AccessKey sdk.Secret `prop:"Access Key ID,optional,env" was:"Access Key"`
	// The secret half.
	SecretKey sdk.Secret `prop:"Secret Access Key,optional,env" was:"Secret Key"`
	// A file with the lines accessKey=... and secretKey=... A change to it counts within a minute.
	File string `prop:"Credentials File,optional"`
	// A profile in ~/.aws/credentials or ~/.aws/config.
	Profile string `prop:"Profile Name,optional,env" was:"profile-name"`
	// Signs nothing, which suits public buckets.
	Anonymous bool `prop:"Use Anonymous Credentials" was:"anonymous-credentials" default:"false"`

	// The role to assume with those credentials. Its session is renewed before it ends.
	Role string `prop:"Assume Role ARN,optional"`
	// The name under which the session shows in AWS's logs.
	Session string `prop:"Assume Role Session Name" when:"Assume Role ARN"`
	// How many seconds each session lasts.
	SessionSeconds int `prop:"Assume Role Session Time" was:"Session Time" default:"3600" min:"900" max:"43200" when:"Assume Role ARN"`
	// The id that the role's owner asks for.
	ExternalID string `prop:"Assume Role External ID,optional" was:"assume-role-external-id" when:"Assume Role ARN"`
	// The certificates for the token service.
	TLS sdk.TLSService `prop:"Assume Role SSL Context Service,optional" was:"assume-role-ssl-context-service" when:"Assume Role ARN"`
	// The proxy on the way to the token service.
	Proxy network.Proxy `prop:"Assume Role Proxy Configuration Service,optional" was:"assume-role-proxy-configuration-service" when:"Assume Role ARN"`
	// An HTTP proxy, as NiFi 1 named it.
	ProxyHost string `prop:"Assume Role Proxy Host,optional" was:"assume-role-proxy-host" when:"Assume Role ARN"`
	// Its port.
	ProxyPort int `prop:"Assume Role Proxy Port" was:"assume-role-proxy-port" min:"1" max:"65535" when:"Assume Role Proxy Host"`
	// The region of the token service.
	Region string `prop:"Assume Role STS Region" was:"assume-role-sts-region" default:"us-west-2" when:"Assume Role ARN"`
	// The URL of another token service than that region's.
	Endpoint endpoint `prop:"Assume Role STS Endpoint Override,optional" was:"assume-role-sts-endpoint" when:"Assume Role ARN"`
	// A service whose token stands for a web identity.
	OAuth2 sdk.Unsupported `prop:"OAuth2 Access Token Provider" why:"Weir reads a web identity only from AWS_WEB_IDENTITY_TOKEN_FILE, with Use Default Credentials"`
	// Another way to sign the request for a session.
	Signer sdk.Unsupported `prop:"Assume Role STS Signer Override" was:"assume-role-sts-signer-override" default:"Default Signature" why:"Weir signs with version 4"`
	CustomSigner

	keys *renewing
}

// CustomSigner has the properties by which NiFi 1 loaded a signer.
type CustomSigner struct {
	// A Java class that signs requests.
	SignerClass sdk.Unsupported `prop:"Custom Signer Class Name" was:"custom-signer-class-name" why:"Weir loads no Java classes"`
	// Where that class is.
	SignerModule sdk.Unsupported `prop:"Custom Signer Module Location" was:"custom-signer-module-location" why:"Weir loads no Java classes"`
}

func (s *AWSCredentialsProviderControllerService) Confine() error {
	var problems []error
	if s.Default {
		problems = append(problems, sdk.Invalid("Use Default Credentials", "uses the machine's credentials"))
	}
	if s.Profile != "" {
		problems = append(problems, sdk.Invalid("Profile Name", "uses the machine's credentials"))
	}
	return errors.Join(append(problems, confineFile(s.File))...)
}

func (s *AWSCredentialsProviderControllerService) Validate() error {
	source, err := s.source()
	switch {
	case err != nil:
		return err
	case s.Role == "":
		s.keys = &renewing{source: source}
		return nil
	case s.Anonymous:
		return sdk.Invalid("Assume Role ARN", "needs credentials to assume the role with, and anonymous access has none")
	case s.Proxy != nil && s.ProxyHost != "":
		return sdk.Invalid("Assume Role Proxy Host", `cannot be set beside an "Assume Role Proxy Configuration Service"`)
	case !isRegion(s.Region):
		return sdk.Invalid("Assume Role STS Region", notARegion)
	}
	own := &renewing{source: source}
	s.keys = &renewing{source: func(ctx context.Context) (credentials.Value, error) { return s.assumeRole(ctx, own) }}
	return nil
}

// source returns the one kind of credentials that the settings name.
func (s *AWSCredentialsProviderControllerService) source() (keySource, error) {
	kinds := []struct {
		property string
		chosen   bool
		source   keySource
	}{
		{"Access Key ID", s.AccessKey.Reveal()+s.SecretKey.Reveal() != "", fixedKeys(s.AccessKey, s.SecretKey)},
		{"Credentials File", s.File != "", keysInFile(s.File)},
		{"Profile Name", s.Profile != "", keysOfProfile(s.Profile, processLimit, func() http.RoundTripper { return shortLived(network.Dialer{}) })},
		{"Use Anonymous Credentials", s.Anonymous, noKeys},
		// Off a cloud's machines nothing answers at the address for roles, so it gets little time.
		{"Use Default Credentials", s.Default, keysOfMachine(func() http.RoundTripper { return shortLived(network.Dialer{Connect: 2 * time.Second}) })},
	}
	first := -1
	for i, kind := range kinds {
		if kind.chosen && first >= 0 {
			return nil, sdk.Invalid(kind.property, "cannot be set beside %q; give one kind of credentials", kinds[first].property)
		} else if kind.chosen {
			first = i
		}
	}
	if first < 0 {
		return nil, sdk.Invalid("Access Key ID",
			`is required, unless there is a "Credentials File" or a "Profile Name", or "Use Anonymous Credentials" or "Use Default Credentials" is true`)
	}
	return kinds[first].source, checkPair("Access Key ID", s.AccessKey, "Secret Access Key", s.SecretKey)
}

// AWSCredentials returns the keys to sign the next request with.
func (s *AWSCredentialsProviderControllerService) AWSCredentials(ctx context.Context) (credentials.Value, error) {
	return s.keys.AWSCredentials(ctx)
}

func (s *AWSCredentialsProviderControllerService) Verify(ctx context.Context) error {
	_, err := s.AWSCredentials(ctx)
	return err
}
