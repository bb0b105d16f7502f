package export

import (
	"slices"

	"github.com/weirflow/weir/internal/flow"
)

var olderSigners = []string{"Custom Signer Class Name", "Custom Signer Module Location"}

func s3Type(name string, older ...string) Type {
	connection := []string{"Access Key", "Secret Key", "Credentials File", "Signer Override", "Proxy Host", "Proxy Host Port", "Proxy Username", "Proxy Password"}
	return Type{Class: "processors.aws.s3." + name, Bundle: "aws", Older: slices.Concat(connection, olderSigners, older), adjust: s3Services}
}

var awsCredentials = Type{
	Class: "processors.aws.credentials.provider.service.AWSCredentialsProviderControllerService", Bundle: "aws",
	Older: append([]string{"Assume Role Proxy Host", "Assume Role Proxy Port", "Assume Role STS Signer Override"}, olderSigners...),
	adjust: func(c *component) {
		c.moveToProxy("Assume Role Proxy Configuration Service", "Assume Role Proxy Host", "Proxy Server Host", "Assume Role Proxy Port", "Proxy Server Port")
	},
}

// s3Services moves to services what NiFi 1 had on the processor.
func s3Services(c *component) {
	const credentials = "AWS Credentials Provider Service"
	if c.find(credentials) == nil {
		keys := c.takeAs("Access Key", "Access Key ID", "Secret Key", "Secret Access Key", "Credentials File", "Credentials File")
		if len(keys) == 0 {
			keys = []flow.Entry{{Name: text("Use Anonymous Credentials"), Value: "true"}}
		}
		c.makeService(credentials, "credentials", "AWSCredentialsProviderControllerService", keys...)
	}
	c.moveToProxy("Proxy Configuration Service", "Proxy Host", "Proxy Server Host", "Proxy Host Port", "Proxy Server Port",
		"Proxy Username", "Proxy User Name", "Proxy Password", "Proxy User Password")
	if c.value("Server Side Encryption") == "AES256" {
		c.take("Server Side Encryption")
		c.makeService("Encryption Service", "encryption", "StandardS3EncryptionService", flow.Entry{Name: text("Encryption Strategy"), Value: "SSE_S3"})
	}
	if c.value("Signer Override") == "S3SignerType" {
		c.lacks("Signer Override", "NiFi 2 signs only with version 4", "")
	}
}

// takeAs takes the properties that are set, given in pairs with their names on a service.
func (c *component) takeAs(pairs ...string) (moved []flow.Entry) {
	for pair := range slices.Chunk(pairs, 2) {
		if p := c.take(pair[0]); p != nil {
			moved = append(moved, flow.Entry{Name: text(pair[1]), Value: p.value})
		}
	}
	return moved
}

// moveToProxy takes pairs as takeAs does, with the host's first.
func (c *component) moveToProxy(property string, pairs ...string) {
	if c.find(pairs[0]) != nil {
		moved := append([]flow.Entry{{Name: text("Proxy Type"), Value: "HTTP"}}, c.takeAs(pairs...)...)
		c.makeService(property, "proxy", "StandardProxyConfigurationService", moved...)
	}
}

func hdfsType(name string, defaults map[string]string, own ...string) Type {
	return Type{
		Class: "processors.hadoop." + name, Bundle: "hadoop", Defaults: defaults,
		Own:   append([]string{"Name Nodes", "User Name", "Communications Timeout"}, own...),
		Older: []string{"Kerberos Credentials Service", "Kerberos Principal", "Kerberos Keytab", "Kerberos Password", "Kerberos Relogin Period"},
	}
}
