package hdfs

import (
	"testing"
	"time"

	"github.com/weirflow/weir/internal/connectortest"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk/sdktest"
)

func TestListHDFSAndGetHDFSAreSoundSources(t *testing.T) {
	for _, name := range []string{"list", "get"} {
		t.Run(name, func(t *testing.T) {
			connectortest.Sources(t, func(t *testing.T) connectortest.Source {
				r := newRig(t)
				return connectortest.Source{
					Component: component(name), Settings: []sdktest.Setting{r.settings(name, nil), sdktest.Every(20 * time.Millisecond)},
					Produce: func(item string) error { return r.tryToWrite(item, item) }, Server: testserver.Control(t, "hdfs"),
				}
			})
		})
	}
}

func TestPutHDFSIsASoundSink(t *testing.T) {
	connectortest.Sinks(t, func(t *testing.T) connectortest.Sink {
		r := newRig(t)
		named := func(name string) sdktest.File {
			return sdktest.File{Content: name, Attributes: map[string]string{"filename": name}}
		}
		return connectortest.Sink{
			Component: component("put"), Settings: []sdktest.Setting{r.settings("put", nil)}, Server: testserver.Control(t, "hdfs"),
			Good: named, Bad: named("../out"), Stored: r.names, AnyOrder: true, Idempotent: true,
		}
	})
}
