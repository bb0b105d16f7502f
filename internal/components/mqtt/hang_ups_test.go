package mqtt

import (
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk/sdktest"
)

const accept3, accept5 = "\x20\x02\x00\x00", "\x20\x03\x00\x00\x00" // CONNACK

func atAMessage(conn net.Conn) { _, _ = conn.Read(make([]byte, 1<<16)) }

// hangingUp accepts each connection, confirms nothing, and closes it when talk returns.
func hangingUp(t *testing.T, accept string, talk func(net.Conn)) (address string, ended *atomic.Int32) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	ended = new(atomic.Int32)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_, _ = conn.Read(make([]byte, 1024))
			_, _ = io.WriteString(conn, accept)
			talk(conn)
			_ = conn.Close()
			ended.Add(1)
		}
	}()
	return listener.Addr().String(), ended
}

func TestHangUpsThatAreNotTheMessagesFaultFailNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		version, accept string
		size            int
		talk            func(net.Conn)
		logged          string
	}{
		"a link that never lasts":     {"4", accept3, 5000, func(net.Conn) { time.Sleep(20 * time.Millisecond) }, "publish to"},
		"a topic that is not allowed": {"4", accept3, 10, atAMessage, "closed the connection"},
		"a rate that is too high": {"5", accept5, 5000, func(conn net.Conn) {
			atAMessage(conn)
			_, _ = io.WriteString(conn, "\xE0\x02\x96\x00")
			_, _ = io.Copy(io.Discard, conn)
		}, "(0x96)"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := bed{testserver.Mosquitto(t), t, c.version}
			address, ended := hangingUp(t, c.accept, c.talk)
			proxy := testserver.NewProxy(t, address)
			r := b.publisher(props{"Broker URI": "tcp://" + proxy.Addr()}, sdktest.GiveUp(time.Minute))
			live := r.Put(strings.Repeat("x", c.size)).Go()
			live.Await(func(r *sdktest.Result) bool { return ended.Load() > maxHangUps+2 || len(r.Files("failure")) > 0 }).WantNothing()
			proxy.Retarget(b.Address)
			live.Await(func(r *sdktest.Result) bool { return len(r.Files("success"))+len(r.Files("failure")) > 0 }).One("success")
			mentions(t, r.Log(), c.logged)
		})
	}
}

func TestAFixedTopicThatEndsEachConnectionIsNamedAsTheCause(t *testing.T) {
	testserver.Slow(t)
	t.Parallel()
	address, _ := hangingUp(t, accept3, atAMessage)
	b := bed{testserver.Broker{Address: address, Topic: "t"}, t, "4"}
	result, err := b.publisher(sdktest.GiveUp(10 * time.Second)).Put("good").Try()
	result.WantNothing()
	mentions(t, err, "may not allow this topic")
}
