package cache

import (
	"crypto/tls"
	"io"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func pair(t *testing.T, clientSettings, serverSettings props) (client, server any) {
	port := freePort(t)
	return service("MapCacheClientService", props{"Server Hostname": "localhost", "Server Port": port}, clientSettings),
		service("MapCacheServer", props{"Port": port}, serverSettings)
}

func TestAClientWorksWithTheServerOfItsFlow(t *testing.T) {
	client, server := pair(t, nil, nil)
	with(t, client, server, keepsThePromises(t, ""))
	equal(t, sdktest.Start(t, sdk.Transform[user](), props{"Cache": client, "Server": server, "Test": visit(nil)}).Verify(), nil)
}

func TestAFlowStartsWithoutItsServerAndARequestIsTriedAgain(t *testing.T) {
	client, _ := pair(t, nil, nil)
	with(t, client, nil, func(c sdk.Cache) {
		err := c.Put(t.Context(), "k", nil)
		says(t, err, "the cache server at localhost:")
		says(t, err, "make this service a BuiltInCache")
		equal(t, sdk.IsTransient(err), true)
	})
}

func TestAValueThatIsTooLargeFailsForGood(t *testing.T) {
	client, server := pair(t, nil, props{"maximum-read-size": "1 KB"})
	with(t, client, server, func(c sdk.Cache) {
		for _, size := range []int{1025, 8 << 20} {
			err := c.Put(t.Context(), "k", make([]byte, size))
			says(t, err, "above the server's Maximum Read Size")
			equal(t, sdk.IsTransient(err), false)
		}
		equal(t, c.Put(t.Context(), "k", make([]byte, 1024)), nil)
	})
}

func TestAServerThatDoesNotAnswerIsGivenUpOn(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	equal(t, err, nil)
	defer func() { _ = silent.Close() }()
	go func() {
		if conn, err := silent.Accept(); err == nil {
			_, _ = io.Copy(io.Discard, conn)
		}
	}()
	client := service("MapCacheClientService", props{
		"Server Hostname": "127.0.0.1", "Server Port": silent.Addr().(*net.TCPAddr).Port, "Communications Timeout": "50 millis",
	})
	with(t, client, nil, func(c sdk.Cache) { equal(t, sdk.IsTransient(c.Put(t.Context(), "k", nil)), true) })
}

func TestEntriesOutlastARunAndACheckLeavesTheFolderAlone(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "cache")
	client, server := pair(t, nil, props{"Persistence Directory": folder})
	equal(t, sdktest.Start(t, sdk.Transform[user](), props{"Cache": client, "Server": server, "Test": visit(nil)}).Verify(), nil)
	_, err := os.Stat(folder)
	equal(t, os.IsNotExist(err), true)
	with(t, client, server, func(c sdk.Cache) { equal(t, c.Put(t.Context(), "k", []byte("v")), nil) })
	with(t, client, server, func(c sdk.Cache) { equal(t, show(c.Get(t.Context(), "k")), show("v", true, nil)) })
}

func TestAPortInUseIsNamed(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	equal(t, err, nil)
	defer func() { _ = taken.Close() }()
	client, _ := pair(t, nil, nil)
	server := service("MapCacheServer", props{"Port": taken.Addr().(*net.TCPAddr).Port})
	err = sdktest.Start(t, sdk.Transform[user](), props{"Cache": client, "Server": server, "Test": visit(nil)}).Verify()
	says(t, err, "is in use")
}

func TestTLSKeepsOutWhomItShould(t *testing.T) {
	trusted := testserver.Certs(t).ClientTLS(t)
	certificate, err := tls.LoadX509KeyPair(certFile(t, "server.pem"), certFile(t, "server-key.pem"))
	equal(t, err, nil)
	settings := props{
		"SSL Context Service": givenTLS{&tls.Config{Certificates: []tls.Certificate{certificate}, ClientCAs: trusted.RootCAs}}, "Client Auth": "REQUIRED",
	}
	client, server := pair(t, props{"SSL Context Service": givenTLS{trusted}}, settings)
	with(t, client, server, keepsThePromises(t, ""))
	for want, stranger := range map[string]props{
		"only one side uses TLS": nil,
		"greeting":               {"SSL Context Service": givenTLS{&tls.Config{RootCAs: trusted.RootCAs}}},
		"unknown authority":      {"SSL Context Service": givenTLS{&tls.Config{Certificates: trusted.Certificates}}},
	} {
		client, server := pair(t, stranger, settings)
		with(t, client, server, func(c sdk.Cache) { says(t, c.Put(t.Context(), "k", nil), want) })
	}
}

func TestOnlyThisMachineCanConnectUnlessTheUserSaysSo(t *testing.T) {
	client, server := pair(t, nil, nil)
	reached := func(c sdk.Cache) bool {
		_, port, _ := net.SplitHostPort(c.(*MapCacheClientService).address)
		conn, err := net.Dial("tcp", "127.0.0.2:"+port) // another of this machine's own addresses
		return err == nil && conn.Close() == nil
	}
	with(t, client, server, func(c sdk.Cache) { equal(t, reached(c), false) })
	warnings, err := sdktest.Check(component("MapCacheServer"), props{"Listen Address": "0.0.0.0"})
	equal(t, show(len(warnings), err), show(1, nil))
	_, err = sdktest.Check(component("MapCacheServer"), props{"Client Auth": "REQUIRED"})
	says(t, err, "needs an SSL Context Service")
}
