package s3

import (
	"testing"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/weirflow/weir/internal/connectortest"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk/sdktest"
)

// withOutages runs a suite twice. The server itself takes no writes for 15 seconds after a restart.
func withOutages(t *testing.T, suite func(*testing.T, func(*testing.T) (*rig, connectortest.Server))) {
	t.Run("connections refused", func(t *testing.T) {
		suite(t, func(t *testing.T) (*rig, connectortest.Server) {
			r := newRig(t)
			proxy := testserver.NewProxy(t, r.Address)
			r.url = "http://" + proxy.Addr()
			return r, connectortest.Switch{Off: proxy.Refuse, On: proxy.Resume}
		})
	})
	t.Run("server restarted", func(t *testing.T) {
		testserver.Slow(t)
		suite(t, func(t *testing.T) (*rig, connectortest.Server) { return newRig(t), testserver.Control(t, "s3") })
	})
}

func TestListS3IsASoundSource(t *testing.T) {
	withOutages(t, func(t *testing.T, setUp func(*testing.T) (*rig, connectortest.Server)) {
		connectortest.Sources(t, func(t *testing.T) connectortest.Source {
			r, server := setUp(t)
			return connectortest.Source{
				Component: component("list"), Settings: []sdktest.Setting{r.settings(nil), sdktest.Every(20 * time.Millisecond)}, Server: server,
				Produce: func(item string) error {
					_, err := r.tryToWrite(item, "x", minio.PutObjectOptions{})
					return err
				},
			}
		})
	})
}

func TestPutS3ObjectIsASoundSink(t *testing.T) {
	withOutages(t, func(t *testing.T, setUp func(*testing.T) (*rig, connectortest.Server)) {
		connectortest.Sinks(t, func(t *testing.T) connectortest.Sink {
			r, server := setUp(t)
			named := func(name string) sdktest.File {
				return sdktest.File{Content: name, Attributes: map[string]string{"filename": name}}
			}
			return connectortest.Sink{
				Component: component("put"), Settings: []sdktest.Setting{r.settings(nil)}, Server: server,
				Good: named, Bad: named("../out"), Stored: r.keys, AnyOrder: true, Idempotent: true,
			}
		})
	})
}
