package s3

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/weirflow/weir/internal/kit/network"
	"github.com/weirflow/weir/sdk"
)

// Connection has the properties that say where the store is, and as whom to ask it.
type Connection struct {
	// The bucket's region, or use-custom-region. If the server names another, Weir warns and goes there.
	Region string `prop:"Region" was:"aws-region" default:"us-west-2"`
	// The region, as an expression.
	CustomRegion sdk.Expr[string] `prop:"Custom Region" when:"Region=use-custom-region"`
	// Whose credentials sign the requests. Without it and without keys below, access is anonymous.
	Credentials Credentials `prop:"AWS Credentials Provider Service,optional" was:"AWS Credentials Provider service"`
	// The URL of another store than Amazon's, such as https://minio.example.com:9000. The bucket then goes in the path.
	Endpoint endpoint `prop:"Endpoint Override URL,optional,env"`
	// The longest that connecting may take, and that a request may make no progress.
	Timeout time.Duration `prop:"Communications Timeout" default:"30 secs" min:"10 ms"`
	// The certificates to trust and to show.
	TLS sdk.TLSService `prop:"SSL Context Service,optional"`
	// The proxy to go through.
	Proxy network.Proxy `prop:"Proxy Configuration Service,optional" was:"proxy-configuration-service"`

	// The public half of a key pair, in place of a credentials service, as in NiFi 1.
	AccessKey sdk.Secret `prop:"Access Key,optional,env" was:"Access Key ID"`
	// The secret half.
	SecretKey sdk.Secret `prop:"Secret Key,optional,env" was:"Secret Access Key"`
	// A file with the lines accessKey=... and secretKey=..., in place of a credentials service.
	File string `prop:"Credentials File,optional"`
	// S3SignerType signs with version 2, for old stores. The others sign with version 4.
	Signer string `prop:"Signer Override" default:"Default Signature" values:"Default Signature|AWSS3V4SignerType|S3SignerType"`
	CustomSigner
	// An HTTP proxy, in place of a proxy service, as in NiFi 1.
	ProxyHost string `prop:"Proxy Host,optional,env"`
	// Its port.
	ProxyPort int `prop:"Proxy Host Port,env" min:"1" max:"65535" when:"Proxy Host"`
	// The name to give it.
	ProxyUser string `prop:"Proxy Username,optional,env" was:"proxy-user-name" when:"Proxy Host"`
	// The password to give it.
	ProxyPassword sdk.Secret `prop:"Proxy Password,optional,env" was:"proxy-user-password" when:"Proxy Host"`
}

func (c *Connection) Confine() error { return confineFile(c.File) }

func (c *Connection) check() error {
	hasKeys := c.AccessKey.Reveal() != ""
	switch {
	case !isRegion(c.Region):
		return sdk.Invalid("Region", notARegion)
	case c.Region != customRegion && !c.reaches(c.Region):
		return sdk.Invalid("Region", outOfReach)
	case c.Credentials != nil && hasKeys:
		return sdk.Invalid("Access Key", `cannot be set beside an "AWS Credentials Provider Service"`)
	case c.File != "" && (c.Credentials != nil || hasKeys):
		return sdk.Invalid("Credentials File", "cannot be set beside other credentials")
	case c.Proxy != nil && c.ProxyHost != "":
		return sdk.Invalid("Proxy Host", `cannot be set beside a "Proxy Configuration Service"`)
	}
	return checkPair("Access Key", c.AccessKey, "Secret Key", c.SecretKey)
}

func (c *Connection) keys() Credentials {
	switch {
	case c.Credentials != nil:
		return c.Credentials
	case c.File != "":
		return &renewing{source: keysInFile(c.File)}
	case c.AccessKey.Reveal() != "":
		return &renewing{source: fixedKeys(c.AccessKey, c.SecretKey)}
	}
	return &renewing{source: noKeys}
}

func (c *Connection) dialer() network.Dialer {
	dialer := network.Dialer{Proxy: c.Proxy, Connect: c.Timeout, Idle: c.Timeout}
	if c.ProxyHost != "" {
		dialer.Proxy = newHTTPProxy(c.ProxyHost, c.ProxyPort, c.ProxyUser, c.ProxyPassword.Reveal())
	}
	if c.TLS != nil {
		dialer.TLS = c.TLS.TLSConfig()
	}
	return dialer
}

// endpoint is a property that holds a server's URL, or nothing.
type endpoint struct{ url *url.URL }

func (e *endpoint) UnmarshalText(text []byte) error {
	written := strings.TrimSpace(string(text))
	if written == "" {
		return nil
	}
	if !strings.Contains(written, "://") {
		written = "https://" + written
	}
	u, err := url.Parse(written)
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
		return errors.New("it is not a URL such as https://minio.example.com:9000")
	case u.User != nil || u.RawQuery != "" || strings.Trim(u.Path, "/") != "":
		return fmt.Errorf("it must be only %s://%s; the bucket and the keys have properties of their own", u.Scheme, u.Host)
	}
	e.url = &url.URL{Scheme: u.Scheme, Host: u.Host}
	return nil
}

type httpProxy struct{ url url.URL }

func newHTTPProxy(host string, port int, user, password string) network.Proxy {
	proxy := httpProxy{url.URL{Scheme: "http", Host: net.JoinHostPort(host, strconv.Itoa(port))}}
	if user != "" {
		proxy.url.User = url.UserPassword(user, password)
	}
	return proxy
}

func (p httpProxy) ProxyURL() *url.URL { return &p.url }
