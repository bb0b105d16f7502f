package wire

import (
	"errors"
	"net"
	"net/rpc"

	goplugin "github.com/hashicorp/go-plugin"
)

// StreamName is what Weir asks go-plugin to dispense. It gets the net.Conn of the link.
const StreamName = "weir"

const streamID = 1 << 30 // far above those that go-plugin gives out itself

// Handshake is the same for every version of the protocol.
var Handshake = goplugin.HandshakeConfig{MagicCookieKey: CookieName, MagicCookieValue: CookieValue}

// Versions lists the protocols that a side speaks. A plug-in passes the function that gets its end of the link.
func Versions(serve func(net.Conn, error)) map[int]goplugin.PluginSet {
	return map[int]goplugin.PluginSet{Version: {StreamName: stream{serve}}}
}

type stream struct{ serve func(net.Conn, error) }

func (s stream) Server(broker *goplugin.MuxBroker) (any, error) {
	if s.serve == nil {
		return nil, errors.New("only a plug-in serves")
	}
	go func() { s.serve(broker.Accept(streamID)) }()
	return new(unusedRPC), nil
}

func (stream) Client(broker *goplugin.MuxBroker, unused *rpc.Client) (any, error) {
	_ = unused.Close() // nothing was sent on it
	return broker.Dial(streamID)
}

// unusedRPC is there since go-plugin wants a net/rpc service, and that a method.
type unusedRPC struct{}

func (*unusedRPC) Nothing(bool, *bool) error { return nil }
