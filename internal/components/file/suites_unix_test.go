//go:build unix

package file

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/connectortest"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

// noOpenFiles is the outage of a local disk: the system lets this process open nothing.
func noOpenFiles(t *testing.T) connectortest.Server {
	var usual syscall.Rlimit
	limit := func(to syscall.Rlimit) {
		if err := syscall.Setrlimit(syscall.RLIMIT_NOFILE, &to); err != nil {
			t.Fatal(err)
		}
	}
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &usual); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { limit(usual) })
	return connectortest.Switch{Off: func() { limit(syscall.Rlimit{Max: usual.Max}) }, On: func() { limit(usual) }}
}

func TestTheSourcesPassTheSharedSuite(t *testing.T) {
	for name, c := range map[string]struct {
		component sdk.Component
		settings  sdktest.Props
	}{"GetFile": {getFile, sdktest.Props{"Polling Interval": "20 ms"}}, "ListFile": {sdk.Source[ListFile](), nil}} {
		t.Run(name, func(t *testing.T) {
			connectortest.Sources(t, func(t *testing.T) connectortest.Source {
				in := newFolder(t, nil)
				return connectortest.Source{
					Component: c.component, Server: noOpenFiles(t),
					Settings: []sdktest.Setting{c.settings, sdktest.Props{"Input Directory": in.root, "Quiet Time": "0 sec"}, sdktest.Every(50 * time.Millisecond)},
					Produce: func(item string) error {
						if err := os.WriteFile(in.path(".next"), []byte(item), 0o666); err != nil {
							return err
						}
						return os.Rename(in.path(".next"), in.path(item))
					},
				}
			})
		})
	}
}

func TestPutFilePassesTheSharedSuite(t *testing.T) {
	connectortest.Sinks(t, func(t *testing.T) connectortest.Sink {
		out := newFolder(t, nil)
		return connectortest.Sink{
			Component: sdk.Sink[PutFile](), Settings: []sdktest.Setting{sdktest.Props{"Directory": out.root}}, Server: noOpenFiles(t),
			Good: func(item string) sdktest.File {
				return sdktest.File{Content: item, Attributes: map[string]string{"filename": item}}
			},
			Bad: sdktest.File{Content: "bad", Attributes: map[string]string{"filename": "../bad"}},
			Stored: func() (items []string) {
				entries, err := os.ReadDir(out.root)
				out.must(err)
				for _, entry := range entries {
					content, err := os.ReadFile(filepath.Join(out.root, entry.Name()))
					out.must(err)
					items = append(items, string(content))
				}
				return items
			},
			AnyOrder: true, Idempotent: true,
		}
	})
}
