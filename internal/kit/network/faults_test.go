package network

import (
	"errors"
	"testing"

	"github.com/weirflow/weir/sdk"
)

// These are net/http's words, which a server that restarts brings about only by chance.
func TestALostHTTP2ConnectionMayPass(t *testing.T) {
	for _, text := range []string{
		"http2: client conn could not be established", "http2: client conn is closed", "http2: client conn not usable",
		"http2: client connection lost", "http2: Transport received Server's graceful shutdown GOAWAY",
	} {
		if !sdk.IsTransient(Classify(errors.New(text))) {
			t.Errorf("%q does not pass", text)
		}
	}
}
