package hdfs

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"sync"
	"time"

	hadoop "github.com/colinmarc/hdfs/v2"

	"github.com/weirflow/weir/internal/kit/files"
	"github.com/weirflow/weir/sdk"
)

// destination is a cluster that can be written to.
type destination struct {
	*cluster
	// Each is the name node's default if zero.
	replication int
	blockSize   int64
	// fixed tells that no attribute chooses the folder, so that a folder which cannot be written is no FlowFile's fault.
	fixed bool
	// torn has the size that a file had before an append that did not end, by path.
	torn sync.Map
}

// blame pauses the step where every FlowFile would fail alike.
func (d *destination) blame(err error) error {
	if d.fixed && errors.Is(err, fs.ErrPermission) {
		return sdk.Pause(err)
	}
	return err
}

func (d *destination) Stat(ctx context.Context, path string) (files.Entry, error) {
	entry, err := d.cluster.Stat(ctx, path)
	if err == nil {
		if err = checkPlain(path, entry.Sys.(fs.FileInfo)); d.fixed {
			err = sdk.Pause(err)
		}
	}
	return entry, d.blame(err)
}

func (d *destination) Mkdir(ctx context.Context, path string, marks files.Marks) error {
	return d.blame(d.cluster.Mkdir(ctx, path, marks))
}

func (d *destination) Create(ctx context.Context, path string, marks files.Marks, replace bool) (files.Writer, error) {
	s, err := d.borrow(ctx)
	if err != nil {
		return nil, err
	}
	file, err := d.create(s.Client, path, marks.Permissions.Mode, replace)
	if err != nil {
		return nil, d.blame(s.giveBack(err))
	}
	return &writer{session: s, file: file, closed: func() error { return d.chown(s.Client, path, marks) }}, nil
}

func (d *destination) create(client *hadoop.Client, path string, mode fs.FileMode, replace bool) (*hadoop.FileWriter, error) {
	defaults, err := client.ServerDefaults()
	if err != nil {
		return nil, err
	}
	start := func() (*hadoop.FileWriter, error) {
		return client.CreateFile(path, cmp.Or(d.replication, defaults.Replication), cmp.Or(d.blockSize, defaults.BlockSize), mode)
	}
	file, err := start()
	if replace && errors.Is(err, fs.ErrExist) {
		if info, statErr := client.Stat(path); statErr != nil || info.IsDir() {
			return nil, cmp.Or(statErr, err)
		}
		if err = client.Remove(path); err == nil {
			file, err = start()
		}
	}
	return file, err
}

type writer struct {
	session *session
	file    *hadoop.FileWriter
	closed  func() error
}

func (w *writer) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	return n, passing(err)
}

// passing marks any fault of a file that is open for writing. None is the content's.
func passing(err error) error {
	if err = classify(err); sdk.IsTransient(err) {
		return err
	}
	return sdk.Transient(err)
}

// Commit waits until the data nodes have told the name node of the last block.
func (w *writer) Commit() error {
	err := w.file.Close()
	deadline := time.Now().Add(w.session.pool.dialer.Idle)
	for pause := 2 * time.Millisecond; hadoop.IsErrReplicating(err) && time.Now().Before(deadline); pause = min(2*pause, time.Second) {
		time.Sleep(pause)
		err = w.file.Close()
	}
	if err == nil {
		err = w.closed()
	}
	return w.session.giveBack(passing(err))
}

// Abort closes the connections first, so that the library's goroutines end and it cannot complete the file.
func (w *writer) Abort() {
	w.session.detach()
	w.session.sever()
	_ = w.file.Close()
	w.session.end()
}
