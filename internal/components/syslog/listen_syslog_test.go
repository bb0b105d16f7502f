package syslog

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"math/big"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/connectortest"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

const head = "<165>Oct 11 22:14:15 gate "

func freePort(t *testing.T, protocol string) (string, sdktest.Props) {
	address := testserver.FreeAddress(t)
	_, port, _ := net.SplitHostPort(address)
	return address, sdktest.Props{"Protocol": protocol, protocol + " Port": port}
}

type rig struct {
	*testing.T
	runner            *sdktest.Runner
	live              *sdktest.Live
	protocol, address string
}

func listen(t *testing.T, protocol string, settings ...sdktest.Setting) *rig {
	address, port := freePort(t, protocol)
	r := &rig{T: t, runner: sdktest.Start(t, sdk.Source[ListenSyslog](), append(settings, port)...), protocol: protocol, address: address}
	r.live = r.runner.Go()
	r.live.Await(func(*sdktest.Result) bool { return strings.Contains(r.runner.Log(), "msg=listens") })
	return r
}

func send(protocol, address string, texts ...string) error {
	conn, err := net.Dial(strings.ToLower(protocol), address)
	if err != nil {
		return err
	}
	for _, text := range texts {
		_, failed := io.WriteString(conn, text)
		err = cmp.Or(err, failed)
	}
	return cmp.Or(err, conn.Close())
}

func (r *rig) send(texts ...string) {
	r.Helper()
	if err := send(r.protocol, r.address, texts...); err != nil {
		r.Fatal(err)
	}
}

func (r *rig) await(count int) *sdktest.Result {
	r.Helper()
	return r.live.Await(func(got *sdktest.Result) bool { return len(got.Files("success"))+len(got.Files("invalid")) >= count })
}

func TestAsASource(t *testing.T) {
	t.Parallel()
	for _, protocol := range []string{"UDP", "TCP"} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			connectortest.Sources(t, func(t *testing.T) connectortest.Source {
				address, port := freePort(t, protocol)
				return connectortest.Source{
					Component: sdk.Source[ListenSyslog](), Settings: []sdktest.Setting{port}, Pushed: true, Delivery: connectortest.BestEffort,
					Produce: func(item string) error { return send(protocol, address, head+item+"\n") },
				}
			})
		})
	}
}

func TestDatagramsAreParsed(t *testing.T) {
	t.Parallel()
	r, long := listen(t, "UDP", sdktest.Props{"Character Set": "ISO-8859-1", "Receive Buffer Size": "40 B"}), head+strings.Repeat("x", 20)
	r.send(head+"K\xf6ln\n", "noise", long)
	got := r.await(3).Want("success", head+"K\xf6ln\n").Want("invalid", "noise", long)
	attributes := got.One("success").Attributes
	for name, want := range map[string]string{
		"priority": "165", "facility": "20", "severity": "5", "timestamp": "Oct 11 22:14:15", "hostname": "gate", "body": "Köln", "valid": "true",
		"sender": "127.0.0.1", "protocol": "UDP", "port": strings.Split(r.address, ":")[1],
	} {
		if attributes["syslog."+name] != want {
			t.Errorf("syslog.%s is %q, want %q", name, attributes["syslog."+name], want)
		}
	}
}

func TestBothFramingsOnOnePort(t *testing.T) {
	t.Parallel()
	r, twoLines := listen(t, "TCP", sdktest.Props{"Local Network Interface": loopback(t)}), head+"two\nlines"
	r.send(head+"a\n"+head, "b\n", head+"unended")
	r.await(3).Want("success", head+"a", head+"b", head+"unended")
	r.send(fmt.Sprint(len(twoLines), " ", twoLines), "99 "+head)
	r.await(2).Want("success", twoLines).Want("invalid", head)
}

func loopback(t *testing.T) string {
	all, _ := net.Interfaces()
	for _, each := range all {
		if each.Flags&net.FlagLoopback != 0 {
			return each.Name
		}
	}
	t.Fatal("there is no loopback interface")
	return ""
}

func TestBatchesKeepSendersApart(t *testing.T) {
	p := &ListenSyslog{BatchSize: 2, delimiter: []byte("|")}
	var in []message
	for _, text := range []string{"a1", "b1", "a!", "a2", "a3", "b2"} {
		in = append(in, message{[]byte(text), text[:1], text[1] == '!'})
	}
	var got []string
	for _, m := range p.batched(in) {
		got = append(got, string(m.data))
	}
	if fmt.Sprint(got) != "[a1|a2 b1|b2 a! a3]" {
		t.Errorf("got %q", got)
	}
	if _, err := sdktest.Check(sdk.Source[ListenSyslog](), sdktest.Props{"UDP Port": 1, "Max Batch Size": 2}); err == nil {
		t.Error("a batch would be parsed")
	}
}

func TestTCPLosesNothingToBackPressureOrAStop(t *testing.T) {
	t.Parallel()
	r := listen(t, "TCP", sdktest.Limit(1), sdktest.Props{"Max Size of Message Queue": 5, "Parse Messages": false})
	release := r.runner.Block()
	var want []string
	for i := range 50 {
		want = append(want, fmt.Sprint("m", i))
	}
	r.send(strings.Join(want, "\n"))
	r.live.Await(func(*sdktest.Result) bool { return r.runner.Counter(countReceived) > 0 })
	if _, err := r.live.Stop(); err != nil {
		t.Fatal(err)
	}
	release()
	r.runner.Restart().Run().Want("success", want...)
}

func TestUDPCountsWhatItDrops(t *testing.T) {
	t.Parallel()
	r := listen(t, "UDP", sdktest.Limit(1), sdktest.Props{"Max Size of Message Queue": 2, "Parse Messages": false})
	r.runner.Block()
	r.send("first")
	r.live.Await(func(*sdktest.Result) bool { return r.runner.Counter(countReceived) == 1 })
	r.send("a", "b", "c", "d", "e")
	r.live.Await(func(*sdktest.Result) bool { return strings.Contains(r.runner.Log(), "drops messages") })
	if _, err := r.live.Stop(); err != nil {
		t.Fatal(err)
	}
	if received, dropped := r.runner.Counter(countReceived), r.runner.Counter(countDropped); received+dropped != 6 || dropped == 0 {
		t.Errorf("it received %d and dropped %d", received, dropped)
	}
}

type givenTLS struct{ config *tls.Config }

func (g givenTLS) TLSConfig() *tls.Config { return g.config.Clone() }

func TestTLSNeedsATrustedSender(t *testing.T) {
	t.Parallel()
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	raw, _ := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	leaf, _ := x509.ParseCertificate(raw)
	own, trusted := []tls.Certificate{{Certificate: [][]byte{raw}, PrivateKey: key}}, x509.NewCertPool()
	trusted.AddCert(leaf)

	r := listen(t, "TCP", sdktest.Props{"SSL Context Service": givenTLS{&tls.Config{Certificates: own, ClientCAs: trusted}}})
	for text, certificates := range map[string][]tls.Certificate{head + "stranger": nil, head + "known": own} {
		conn, err := tls.Dial("tcp", r.address, &tls.Config{RootCAs: trusted, Certificates: certificates})
		if err != nil {
			t.Fatal(err)
		}
		_, _ = fmt.Fprint(conn, len(text), " ", text)
		t.Cleanup(func() { _ = conn.Close() })
	}
	r.live.Await(func(got *sdktest.Result) bool {
		return len(got.Files("success")) > 0 && strings.Contains(r.runner.Log(), "handshake failed")
	}).Want("success", head+"known")
}
