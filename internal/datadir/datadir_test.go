package datadir

import (
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func lock(t *testing.T, f Folder) func() error {
	t.Helper()
	unlock, err := f.TryLock()
	if err != nil {
		t.Fatal(err)
	}
	return unlock
}

func TestOneHolderAtATime(t *testing.T) {
	f := Folder(filepath.Join(t.TempDir(), "new", "data"))
	for range 2 {
		unlock := lock(t, f)
		if unlock == nil || lock(t, f) != nil {
			t.Fatal("want the first lock, and not the second")
		}
		if err := unlock(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestSocketIsPrivateAndReachableAtAnyDepth(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links and modes differ on Windows")
	}
	f := Folder(filepath.Join(t.TempDir(), strings.Repeat("deep", 50)))
	defer lock(t, f)() //nolint:errcheck // the folder is about to go
	listener, err := f.Listen()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	if info, err := os.Stat(f.path("")); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the socket's folder is %v, %v", info, err)
	}
	if conn, err := f.Dial(t.Context()); err != nil || conn.Close() != nil {
		t.Errorf("dial: %v", err)
	}
	err = throughLink(f.path(socketName), func(path string) error {
		conn, err := net.Dial("unix", path)
		if err != nil {
			return err
		}
		return conn.Close()
	})
	if err != nil {
		t.Errorf("dial through a link: %v", err)
	}
}
