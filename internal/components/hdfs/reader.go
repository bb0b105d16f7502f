package hdfs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"reflect"
	"strings"

	hadoop "github.com/colinmarc/hdfs/v2"

	"github.com/weirflow/weir/internal/kit/files"
)

// errDamaged marks a file of which no data node has a sound copy.
var errDamaged = errors.New("a block is missing or damaged")

func openPlain(client *hadoop.Client, path string) (*hadoop.FileReader, error) {
	info, err := client.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, fileError{fmt.Errorf("%s is a folder", path)}
	}
	if err := checkPlain(path, info); err != nil {
		return nil, err
	}
	return client.Open(path)
}

func (c *cluster) Open(ctx context.Context, path string) (files.Reader, files.Entry, error) {
	s, err := c.borrow(ctx)
	if err != nil {
		return nil, files.Entry{}, err
	}
	file, err := openPlain(s.Client, path)
	if err != nil {
		return nil, files.Entry{}, s.giveBack(err)
	}
	return &reader{session: s, file: file, path: path}, entryOf(path, file.Stat()), nil
}

type reader struct {
	session *session
	file    *hadoop.FileReader
	path    string
	fault   error
}

func (r *reader) Read(p []byte) (int, error) {
	n, err := r.file.Read(p)
	if err == nil || err == io.EOF && r.isAtEnd() { //nolint:errorlint // a reader's end is never wrapped
		return n, err
	}
	if text := err.Error(); strings.Contains(text, "checksum") || text == "no available datanodes" || text == "invalid offset" {
		err = fileError{fmt.Errorf("%w: %w", errDamaged, err)}
	} else if errors.Is(err, io.EOF) {
		err = errors.New("a node closed the connection") // and no decoder may take that for the end
	}
	r.fault = classify(err)
	return n, r.fault
}

// isAtEnd tells the file's end from that of a connection, which the library gives the same error.
func (r *reader) isAtEnd() bool {
	offset, err := r.file.Seek(0, io.SeekCurrent)
	return err == nil && offset >= r.file.Stat().Size()
}

func (r *reader) Version() (files.Version, error) {
	info, err := r.session.Stat(r.path)
	if err != nil {
		r.fault = classify(err)
		return files.Version{}, r.fault
	}
	return entryOf(r.path, info).Version, nil
}

func (r *reader) Close() error {
	err := r.file.Close()
	_ = r.session.giveBack(r.fault)
	return err
}

// writing tells whether a writer has a file open. Its size and date then stand still, however much is added.
func (c *cluster) writing(ctx context.Context, found files.Found) (open bool, err error) {
	err = c.do(ctx, func(client *hadoop.Client) error {
		file, err := openPlain(client, found.Path)
		if _, unreadable := errors.AsType[fileError](err); unreadable {
			return nil // which a fetch will say
		} else if err != nil {
			return err
		}
		if open, err = isUnderConstruction(file); open || err != nil {
			return err
		}
		now, err := client.Stat(found.Path) // it may have been closed since the listing
		open = err == nil && entryOf(found.Path, now).Version != found.Version
		return err
	})
	if errors.Is(err, fs.ErrPermission) { // one user may list what another fetches
		return false, nil
	}
	return open, err
}

// isUnderConstruction reads a flag that the library gets with a file's blocks, and does not export.
func isUnderConstruction(file *hadoop.FileReader) (bool, error) {
	_, err := file.Read(nil)
	if remote, ok := errors.AsType[remoteError](err); ok && remote.Method() == "getReplicaVisibleLength" {
		return true, nil // it asks that only of an open file, whose last block may not have reached a node yet
	}
	if err != nil && (!errors.Is(err, io.EOF) || file.Stat().Size() > 0) {
		return false, err
	}
	return reflect.ValueOf(file).Elem().FieldByName("underConstruction").Bool(), nil
}
