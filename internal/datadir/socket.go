package datadir

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
)

// maxSocketPath fits the smallest sockaddr_un, that of macOS.
const maxSocketPath = 103

// Listen opens the folder's socket. The caller holds the lock, so one that is there already is stale.
func (f Folder) Listen() (listener net.Listener, err error) {
	if err := os.Remove(f.path(socketName)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	err = f.withSocketPath(func(path string) error {
		unix, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: path})
		if err == nil {
			unix.SetUnlinkOnClose(false) // by then a short path may name something else
			listener = socket{unix, f.path(socketName)}
		}
		return err
	})
	return listener, err
}

type socket struct {
	net.Listener
	path string
}

func (s socket) Close() error { return errors.Join(s.Listener.Close(), os.Remove(s.path)) }

// Dial connects to the process that listens in the folder.
func (f Folder) Dial(ctx context.Context) (conn net.Conn, err error) {
	err = f.withSocketPath(func(path string) (err error) {
		conn, err = new(net.Dialer).DialContext(ctx, "unix", path)
		return err
	})
	return conn, err
}

// withSocketPath calls use with a path to the socket that is short enough, however deep the folder lies.
func (f Folder) withSocketPath(use func(path string) error) error {
	path, err := filepath.Abs(f.path(socketName)) // a relative one that starts with "@" would not be a file
	switch {
	case err != nil:
		return err
	case len(path) <= maxSocketPath:
		return use(path)
	case runtime.GOOS == "linux":
		return throughDescriptor(path, use)
	}
	return throughLink(path, use)
}

func throughDescriptor(path string, use func(string) error) error {
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer func() { _ = folder.Close() }()
	return use(fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), socketName))
}

func throughLink(path string, use func(string) error) error {
	scratch, err := os.MkdirTemp("", "weir")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	link := filepath.Join(scratch, "d")
	if err := os.Symlink(filepath.Dir(path), link); err != nil {
		return err
	}
	return use(filepath.Join(link, socketName))
}
