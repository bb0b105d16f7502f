package inside

import (
	"errors"
	"io"

	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/internal/store"
	"github.com/weirflow/weir/sdk"
)

// stager is the engine of a flow that has a data folder.
type stager interface {
	StageContent() (flowfile.ContentID, io.WriteCloser, error)
	OpenContent(flowfile.ContentID) (store.ContentReader, error)
	AdmitContent(flowfile.ContentID)
	DiscardContent(flowfile.ContentID)
}

func stagerOf(env *sdk.Env) (stager, error) {
	if host, ok := Env(env).Host().(stager); ok {
		return host, nil
	}
	return nil, errors.New("a preview has no data folder for content this large")
}

// Staged is content that is written to the data folder outside any transaction, and that FlowFiles then take without a
// copy. It is not safe for concurrent use.
type Staged struct {
	host     stager
	id       flowfile.ContentID
	writer   io.WriteCloser
	reader   store.ContentReader // nil until it is read
	admitted bool
}

// Stage begins content, which must be released in the end.
func Stage(env *sdk.Env) (*Staged, error) {
	host, err := stagerOf(env)
	if err != nil {
		return nil, err
	}
	id, writer, err := host.StageContent()
	if err != nil {
		return nil, err
	}
	return &Staged{host: host, id: id, writer: writer}, nil
}

func (s *Staged) Write(p []byte) (int, error) { return s.writer.Write(p) }

// Finish ends the writing. Only after it can the content be read or given.
func (s *Staged) Finish() error { return s.writer.Close() }

// ReadAt reads finished content.
func (s *Staged) ReadAt(p []byte, offset int64) (int, error) {
	if s.reader == nil {
		reader, err := s.host.OpenContent(s.id)
		if err != nil {
			return 0, err
		}
		s.reader = reader
	}
	return s.reader.ReadAt(p, offset)
}

// Give makes a part of the content that of a new FlowFile. All parts must be given in one transaction.
func (s *Staged) Give(to *sdk.File, offset, size int64) {
	if !s.admitted {
		s.host.AdmitContent(s.id)
		s.admitted = true
	}
	if size > 0 {
		File(to).Working().Content = flowfile.Content{Extent: &flowfile.Extent{File: s.id, Offset: offset, Size: size}}
	}
}

// Release removes the content, unless it was given.
func (s *Staged) Release() {
	if s.reader != nil {
		_ = s.reader.Close() // it only read
	}
	if s.writer.Close() == nil && !s.admitted { // a file that failed has removed itself
		s.host.DiscardContent(s.id)
	}
}

// Lend returns a reader of f's content that lasts until it is closed, whatever becomes of f.
func Lend(f *sdk.File) (io.ReadCloser, error) {
	extent := File(f).Working().Content.Extent
	if extent == nil {
		return io.NopCloser(f.Content()), nil
	}
	host, err := stagerOf(f.Tx().Env())
	if err != nil {
		return nil, err
	}
	file, err := host.OpenContent(extent.File)
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{io.NewSectionReader(file, extent.Offset, extent.Size), file}, nil
}
