package wire

import (
	"net"
	"net/rpc"
	"path/filepath"

	goplugin "github.com/hashicorp/go-plugin"
)

// LinkName is what Weir asks go-plugin to dispense, which has the plug-in connect to the socket of that name.
const LinkName = "link"

// Handshake is the same for every version of the protocol.
var Handshake = goplugin.HandshakeConfig{MagicCookieKey: CookieName, MagicCookieValue: CookieValue}

// Versions lists the protocols that a side speaks. A plug-in passes the function that connects it.
func Versions(connect func() error) map[int]goplugin.PluginSet {
	return map[int]goplugin.PluginSet{Version: {LinkName: dispenser{connect}}}
}

// Socket returns the address of the link, in the private folder that go-plugin makes. It is not one of go-plugin's own
// streams, as those pass each batch through two more goroutines and buffers, in windows smaller than a batch.
func Socket(folder string) *net.UnixAddr {
	return &net.UnixAddr{Net: "unix", Name: filepath.Join(folder, LinkName)}
}

// Widen lets a batch be written in one go, as far as the system allows.
func Widen(socket *net.UnixConn) *net.UnixConn {
	_ = socket.SetWriteBuffer(4 << 20) // a smaller one is only slower
	return socket
}

type dispenser struct{ connect func() error }

func (d dispenser) Server(*goplugin.MuxBroker) (any, error) { return new(unusedRPC), d.connect() }

func (dispenser) Client(_ *goplugin.MuxBroker, unused *rpc.Client) (any, error) {
	return unused, unused.Close()
}

// unusedRPC is there since go-plugin wants a net/rpc service, and that a method.
type unusedRPC struct{}

func (*unusedRPC) Nothing(bool, *bool) error { return nil }
