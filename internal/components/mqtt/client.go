package mqtt

import (
	"errors"
	"time"
)

// A client is one connection, in either version of the protocol. It never reconnects by itself.
type client interface {
	// line tells of the connection's end, and can cause it.
	line() *wire
	// resumed tells whether the broker had a session.
	resumed() bool
	// subscribe ends the subscription to old, unless that is "", and returns the granted QoS.
	subscribe(filter, old string, qos byte) (byte, error)
	// publish sends a message behind those before it. confirmed waits for the broker.
	publish(m *message) (confirmed func() error)
	// window is how many messages may be unconfirmed.
	window(qos byte) int
	disconnect()
}

// hello is what a step tells a broker about itself.
type hello struct {
	id      string
	lasting bool
	expiry  time.Duration
	window  int
	// receive is called in order. While it blocks, the connection is not read.
	receive func(*wire, *message)
}

type message struct {
	topic               string
	payload             []byte
	qos                 byte
	retained, duplicate bool
	ack                 func()
}

// A refusal is a broker's answer that trying again will not change.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

var (
	errVersion   = errors.New("it does not speak this version of MQTT")
	errForbidden = errors.New("the broker does not allow it")
	errSilent    = errors.New("the broker did not confirm in time")
)

// maxPacket is the protocol's limit.
const maxPacket = 268_435_455

// size is at least that of the message's packet.
func (m *message) size() int { return len(m.topic) + len(m.payload) + 10 }

// untoldWindow is for a broker that does not tell its own. It may drop messages of QoS 2 beyond that, which is 20 in Mosquitto.
func untoldWindow(qos byte) int {
	if qos == 2 {
		return 10
	}
	return 100
}
