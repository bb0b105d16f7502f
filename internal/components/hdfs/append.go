package hdfs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	hadoop "github.com/colinmarc/hdfs/v2"

	"github.com/weirflow/weir/internal/kit/files"
	"github.com/weirflow/weir/sdk"
)

// Append goes on where an append that did not end has stopped, so that the file gets no part twice.
func (d *destination) Append(ctx context.Context, path string) (files.Writer, error) {
	s, err := d.borrow(ctx)
	if err != nil {
		return nil, err
	}
	w, err := d.openToAppend(s, path)
	if err != nil {
		return nil, d.blame(s.giveBack(err))
	}
	return w, nil
}

func (d *destination) openToAppend(s *session, path string) (files.Writer, error) {
	before, isTorn := d.torn.Load(path)
	if isTorn {
		if closed, err := s.RecoverLease(path); err != nil {
			return nil, err
		} else if !closed {
			return nil, sdk.Transient(errors.New("the name node is still closing the file, after an append that did not end"))
		}
	}
	existing, err := openPlain(s.Client, path)
	if err != nil {
		return nil, err
	}
	size := existing.Stat().Size()
	file, err := s.Append(path)
	if _, refused := errors.AsType[remoteError](err); !isTorn && (err == nil || !refused && sdk.IsTransient(classify(err))) {
		d.torn.Store(path, size)
	}
	if err != nil {
		return nil, err
	}
	w := &writer{session: s, file: file, closed: func() error {
		d.torn.Delete(path)
		return nil
	}}
	if !isTorn || before.(int64) >= size {
		return w, nil
	}
	return &resumed{writer: w, existing: existing, left: io.NewSectionReader(existing, before.(int64), size-before.(int64))}, nil
}

// resumed passes over the start of the content if that is exactly what the file has gained since. Otherwise another
// writer has been there, and the whole content is added.
type resumed struct {
	*writer
	existing *hadoop.FileReader
	left     *io.SectionReader // nil once it is passed
	matched  int64
}

func (r *resumed) Write(p []byte) (int, error) {
	if r.left == nil {
		return r.writer.Write(p)
	}
	there := make([]byte, min(int64(len(p)), r.left.Size()-r.matched))
	if n, err := r.left.ReadAt(there, r.matched); n < len(there) {
		return 0, passing(fmt.Errorf("read what was appended before: %w", err))
	}
	rest := p
	if bytes.HasPrefix(p, there) {
		if r.matched, rest = r.matched+int64(len(there)), p[len(there):]; r.matched < r.left.Size() {
			return len(p), nil
		}
		r.left = nil
	} else if err := r.repeatMatched(); err != nil {
		return 0, err
	}
	if len(rest) == 0 {
		return len(p), nil
	}
	_, err := r.writer.Write(rest)
	return len(p), err
}

func (r *resumed) repeatMatched() error {
	_, err := io.CopyN(r.writer, r.left, r.matched)
	r.left = nil
	return passing(err)
}

func (r *resumed) Commit() error {
	_ = r.existing.Close() // it was only read
	return r.writer.Commit()
}
