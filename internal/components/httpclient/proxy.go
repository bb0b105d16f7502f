package httpclient

import (
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/weirflow/weir/internal/kit/network"
	"github.com/weirflow/weir/sdk"
)

// StandardProxyConfigurationService names a proxy for the components that refer to it. Proxies that the environment
// names, as in HTTPS_PROXY, are never used.
type StandardProxyConfigurationService struct {
	// DIRECT uses no proxy.
	Type string `prop:"Proxy Type" was:"proxy-type" default:"DIRECT" values:"DIRECT|HTTP|SOCKS"`
	// Weir speaks only SOCKS5.
	SOCKSVersion sdk.Unsupported `prop:"SOCKS Version" was:"socks-version" default:"SOCKS5" when:"Proxy Type=SOCKS" why:"Weir speaks only SOCKS5"`
	// The proxy's name or address.
	Host string `prop:"Proxy Server Host,env" was:"proxy-server-host" when:"Proxy Type=HTTP|SOCKS"`
	// The proxy's port.
	Port int `prop:"Proxy Server Port,env" was:"proxy-server-port" min:"1" max:"65535" when:"Proxy Type=HTTP|SOCKS"`
	// Who to sign in as. An HTTP proxy gets it by Basic authentication.
	User string `prop:"Proxy User Name,optional,env" was:"proxy-user-name" when:"Proxy Type=HTTP|SOCKS"`
	// That user's password.
	Password sdk.Secret `prop:"Proxy User Password,optional,env" was:"proxy-user-password" when:"Proxy User Name"`
}

func (s *StandardProxyConfigurationService) Validate() error {
	return errors.Join(validateProxyHost("Proxy Server Host", s.Host), validateUser("Proxy User Name", s.User))
}

// ProxyURL returns nil for a direct connection.
func (s *StandardProxyConfigurationService) ProxyURL() *url.URL {
	switch s.Type {
	case "HTTP":
		return proxyURL("http", s.Host, s.Port, s.User, s.Password)
	case "SOCKS":
		return proxyURL("socks5", s.Host, s.Port, s.User, s.Password)
	}
	return nil
}

func proxyURL(scheme, host string, port int, user string, password sdk.Secret) *url.URL {
	u := &url.URL{Scheme: scheme, Host: net.JoinHostPort(strings.Trim(host, "[] "), strconv.Itoa(port))}
	if user = strings.TrimSpace(user); user != "" {
		u.User = url.UserPassword(user, password.Reveal())
	}
	return u
}

func validateProxyHost(property, host string) error {
	if strings.ContainsAny(host, "/@") || strings.Count(host, ":") == 1 {
		return sdk.Invalid(property, "must be only a name or an address, without a scheme or a port")
	}
	return nil
}

// proxySettings are a processor's two ways to name a proxy.
type proxySettings struct {
	// The proxy to go through.
	Proxy network.Proxy `prop:"Proxy Configuration Service,optional" was:"proxy-configuration-service"`
	// An HTTP proxy, as NiFi 1 names it. It is used unless the service names one.
	ProxyHost string `prop:"Proxy Host,optional,env"`
	// That proxy's port.
	ProxyPort int `prop:"Proxy Port,env" min:"1" max:"65535" when:"Proxy Host"`
}

func (s *proxySettings) proxy(user string, password sdk.Secret) network.Proxy {
	if s.ProxyHost == "" || s.Proxy != nil && s.Proxy.ProxyURL() != nil {
		return s.Proxy
	}
	return namedProxy{proxyURL("http", s.ProxyHost, s.ProxyPort, user, password)}
}

type namedProxy struct{ url *url.URL }

func (p namedProxy) ProxyURL() *url.URL { return p.url }
