package sftp

import (
	"net"
	"net/url"
	"strconv"

	"github.com/weirflow/weir/internal/kit/network"
	"github.com/weirflow/weir/sdk"
)

// proxy is what to connect through: a service, or else the properties that NiFi 1 had.
type proxy struct {
	// An HTTP or SOCKS proxy to connect through.
	ProxyService network.Proxy `prop:"Proxy Configuration Service,optional" was:"proxy-configuration-service"`
	// The kind of proxy, if there is no Proxy Configuration Service.
	ProxyType string `prop:"Proxy Type" default:"DIRECT" values:"DIRECT|HTTP|SOCKS"`
	// The proxy's name or address.
	ProxyHost string `prop:"Proxy Host,env" when:"Proxy Type=HTTP|SOCKS"`
	// The proxy's port.
	ProxyPort int `prop:"Proxy Port,env" min:"1" max:"65535" when:"Proxy Type=HTTP|SOCKS"`
	// The user to sign in to the proxy as.
	ProxyUser string `prop:"Http Proxy Username,optional,env" when:"Proxy Type=HTTP|SOCKS"`
	// That user's password.
	ProxyPassword sdk.Secret `prop:"Http Proxy Password,optional" when:"Proxy Type=HTTP|SOCKS"`
}

func (p *proxy) checkProxy() error {
	if p.ProxyService != nil && p.ProxyType != "DIRECT" {
		return sdk.Warning("Proxy Type", `has no effect beside the "Proxy Configuration Service"`)
	}
	return nil
}

type proxyAt struct{ address *url.URL }

func (p proxyAt) ProxyURL() *url.URL { return p.address }

func (p *proxy) via() network.Proxy {
	if p.ProxyService != nil || p.ProxyType == "DIRECT" {
		return p.ProxyService
	}
	address := &url.URL{Scheme: "http", Host: net.JoinHostPort(bareHost(p.ProxyHost), strconv.Itoa(p.ProxyPort))}
	if p.ProxyType == "SOCKS" {
		address.Scheme = "socks5"
	}
	if p.ProxyUser != "" {
		address.User = url.UserPassword(p.ProxyUser, p.ProxyPassword.Reveal())
	}
	return proxyAt{address}
}
