package testserver

import (
	"net/url"
	"testing"
)

// Broker is a Mosquitto, with a topic of the test's own. It refuses topics under "forbidden", and packets over 4 MB.
type Broker struct {
	// Address is the host:port without TLS.
	Address        string
	TLS, WebSocket string // URIs
	User, Password string
	Topic          string
}

// Mosquitto returns the broker, which only the tests of one package may use, as they stop it.
func Mosquitto(t testing.TB) Broker {
	t.Helper()
	plain, err := url.Parse(lookup(t, "WEIR_TEST_MQTT", "mosquitto"))
	must(t, "read WEIR_TEST_MQTT", err)
	password, _ := plain.User.Password()
	return Broker{
		Address: plain.Host, User: plain.User.Username(), Password: password, Topic: uniqueName(),
		TLS: lookup(t, "WEIR_TEST_MQTT_TLS", "mosquitto"), WebSocket: lookup(t, "WEIR_TEST_MQTT_WEBSOCKET", "mosquitto"),
	}
}
