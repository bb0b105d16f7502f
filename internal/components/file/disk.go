package file

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weirflow/weir/sdk"
)

// timeLayout is how NiFi writes a file's times in attributes.
const timeLayout = "2006-01-02T15:04:05-0700"

func fileURL(absolute string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/")}).String()
}

// pathOf is the reverse of fileURL.
func pathOf(address string) string {
	path, _ := url.PathUnescape(strings.TrimPrefix(address, "file://")) // fileURL escaped it
	if drive := strings.TrimPrefix(path, "/"); filepath.VolumeName(drive) != "" {
		path = drive
	}
	return filepath.FromSlash(path)
}

// classify marks the faults that are the machine's and not the FlowFile's, such as a full disk.
func classify(err error) error {
	if slices.ContainsFunc(passingFaults(), func(fault error) bool { return errors.Is(err, fault) }) {
		return sdk.Transient(err)
	}
	return err
}

// folderSet collects the folders in which names have changed, so that each is synced once for a batch.
type folderSet map[string]struct{}

func (s folderSet) add(folder string) { s[folder] = struct{}{} }

func (s folderSet) sync() error {
	for folder := range s {
		if err := syncFolder(folder); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("save a folder's changes: %w", err)
		}
	}
	return nil
}

// renameIfFree is renameNew for systems that cannot do it in one step.
func renameIfFree(from, to string) error {
	if _, err := os.Lstat(to); err == nil {
		return fs.ErrExist
	}
	return os.Rename(from, to)
}

// cancellable lets a stop interrupt the copy of a large file.
type cancellable struct {
	ctx    context.Context
	source io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.source.Read(p)
}
