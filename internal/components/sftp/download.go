package sftp

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"

	"github.com/pkg/sftp"

	"github.com/weirflow/weir/internal/kit/files"
)

// Every server takes requests of a piece's size. That many are under way at once, which fills SSH's window of 2 MB.
const (
	pieceSize    = 32 << 10
	piecesAtOnce = 64
	largeFile    = pieceSize * piecesAtOnce
)

// handle is an open file, which keeps its session.
type handle struct {
	ctx    context.Context
	server *server
	on     *session
	file   *sftp.File
}

func (h handle) do(doing string, requests func() error) error {
	return h.server.fault(doing, h.file.Name(), h.on.call(h.ctx, requests))
}

func (h handle) Close() error {
	defer h.server.pool.release(h.on)
	return h.do("close", h.file.Close)
}

// stream tells the pool of a transfer that would hold up others, until the result is called.
func (h handle) stream(size int64) (done func()) {
	if size < largeFile {
		return func() {}
	}
	h.on.streaming.Add(1)
	return func() { h.on.streaming.Add(-1) }
}

// Open looks first, since opening a pipe would wait for its writer.
func (s *server) Open(ctx context.Context, path string) (files.Reader, files.Entry, error) {
	var entry files.Entry
	var file *sftp.File
	on, err := s.hold(ctx, "open", path, true, func(on *session) error {
		info, err := on.Stat(path)
		if err != nil {
			return err
		}
		if entry = entryOf(path, info); entry.Kind != files.Regular {
			return errors.New("it is not a regular file")
		}
		if !strings.HasPrefix(path, "/") {
			entry.Sys = details{detailsOf(entry).Ownership, on.home()}
		}
		file, err = on.Open(path)
		return err
	})
	if err != nil {
		return nil, entry, err
	}
	return download{handle{ctx, s, on, file}, entry.Size}, entry, nil
}

type download struct {
	handle
	size int64
}

func (d download) Read(p []byte) (n int, err error) {
	err = d.do("read", func() error {
		n, err = d.file.Read(p[:min(len(p), pieceSize)])
		return err
	})
	if errors.Is(err, io.EOF) {
		err = io.EOF
	}
	return n, err
}

func (d download) Version() (now files.Version, err error) {
	err = d.do("look at", func() error {
		var info fs.FileInfo
		if info, err = d.file.Stat(); err != nil { // not every server looks at an open file
			info, err = d.on.Stat(d.file.Name())
		}
		if err == nil {
			now = entryOf("", info).Version
		}
		return err
	})
	return now, err
}

type piece struct {
	data []byte
	read chan error
}

// WriteTo asks for many pieces ahead. The library's own way leaves a hole where a server answers with less than was
// asked for, as the protocol allows.
func (d download) WriteTo(w io.Writer) (written int64, err error) {
	defer d.stream(d.size)()
	var ahead []piece
	var asked int64
	ask := func(buffer []byte) {
		next, offset := piece{buffer[:min(int64(cap(buffer)), d.size-asked)], make(chan error, 1)}, asked
		ahead, asked = append(ahead, next), asked+int64(len(next.data))
		go func() { next.read <- d.readAt(next.data, offset) }()
	}
	for len(ahead) < piecesAtOnce && asked < d.size {
		ask(make([]byte, min(pieceSize, d.size-asked)))
	}
	for len(ahead) > 0 {
		first := ahead[0]
		ahead = ahead[1:]
		if readErr := <-first.read; err != nil {
			continue
		} else if err = readErr; err == nil {
			var n int
			n, err = w.Write(first.data)
			written += int64(n)
		}
		if err == nil && asked < d.size {
			ask(first.data)
		}
	}
	return written, err
}

func (d download) readAt(p []byte, offset int64) error {
	return d.do("read", func() error {
		if _, err := d.file.ReadAt(p, offset); !errors.Is(err, io.EOF) {
			return err
		}
		return io.ErrUnexpectedEOF
	})
}
