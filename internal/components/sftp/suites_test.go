package sftp

import (
	"maps"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/connectortest"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func (r remote) produce(item string) error {
	if err := r.write(".next", item); err != nil {
		return err
	}
	return os.Rename(r.path(".next"), r.path(item))
}

func TestListSFTPPassesTheSourceSuite(t *testing.T) {
	testserver.Slow(t)
	connectortest.Sources(t, func(t *testing.T) connectortest.Source {
		in := newRemote(t, nil)
		return connectortest.Source{
			Component: sdk.Source[ListSFTP](), Settings: []sdktest.Setting{in.source(nil), sdktest.Every(50 * time.Millisecond)},
			Produce: in.produce, Server: testserver.Control(t, "sftp"),
		}
	})
}

func TestGetSFTPPassesTheSourceSuite(t *testing.T) {
	connectortest.Sources(t, func(t *testing.T) connectortest.Source {
		in := newRemote(t, nil)
		return connectortest.Source{
			Component: sdk.Source[GetSFTP](), Settings: []sdktest.Setting{in.source(props{"Polling Interval": "50 ms"})},
			Produce: in.produce, Server: testserver.Control(t, "sftp"),
		}
	})
}

func TestPutSFTPPassesTheSinkSuite(t *testing.T) {
	connectortest.Sinks(t, func(t *testing.T) connectortest.Sink {
		out := newRemote(t, nil)
		return connectortest.Sink{
			Component: sdk.Sink[PutSFTP](), Settings: []sdktest.Setting{out.settings(props{"Remote Path": out.Folder, "Conflict Resolution": "FAIL"})},
			Good: func(item string) sdktest.File {
				return sdktest.File{Content: item, Attributes: map[string]string{"filename": item}}
			},
			Bad:      sdktest.File{Content: "bad", Attributes: map[string]string{"filename": "../bad"}},
			Stored:   func() []string { return slices.Sorted(maps.Values(out.files())) },
			AnyOrder: true, Idempotent: true, Server: testserver.Control(t, "sftp"),
		}
	})
}

func TestFetchSFTPWaitsForItsServerToFetchAndToDelete(t *testing.T) {
	in, server := newRemote(t, tree{"a": "1", "b": "2"}), testserver.Control(t, "sftp")
	r := in.fetch(props{"Completion Strategy": "Delete File"})
	r.Put("", "filename", "a").Run(sdktest.CrashAfterCommit)
	server.Stop()
	live := r.Put("", "filename", "b").Go()
	live.Await(func(*sdktest.Result) bool { return complained(r, "connection refused") })
	in.want(tree{"a": "1", "b": "2"})
	server.Start()
	live.Await(func(*sdktest.Result) bool { left, _ := os.ReadDir(in.Folder); return len(left) == 0 })
}
