package files

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/weirflow/weir/sdk"
)

// ErrChanged is the fault of a file that did not stay as it was while it was read.
var ErrChanged = errors.New("the file changed meanwhile")

// Decoder unpacks the content of the file at a path as it is read.
type Decoder func(path string, packed io.Reader) (io.ReadCloser, error)

// unreadableError is a fault of the file, and not of the place where FlowFiles are kept.
type unreadableError struct{ error }

func (e unreadableError) Unwrap() error { return e.error }

// load reads a file into f, unless it does not stay as it was when it was opened.
func load(ctx context.Context, f *sdk.File, source Reader, opened Entry, decode Decoder) error {
	return f.Write(func(w io.Writer) error {
		to := &receiver{ctx: ctx, to: w, room: opened.Size}
		err := transfer(to, source, opened, decode)
		if to.err != nil {
			return to.err
		}
		if !stopsAll(err) { // a change also explains content that cannot be unpacked
			now, statErr := source.Version()
			if statErr == nil && !opened.matches(now) {
				return ErrChanged
			}
			err = cmp.Or(statErr, err)
		}
		if err != nil {
			return unreadableError{err}
		}
		return nil
	})
}

func transfer(to *receiver, source Reader, opened Entry, decode Decoder) error {
	if decode != nil {
		unpacked, err := decode(opened.Path, io.LimitReader(source, opened.Size))
		if err != nil {
			return err
		}
		to.room = 1<<63 - 1
		_, err = io.Copy(to, unpacked)
		return cmp.Or(err, unpacked.Close())
	}
	if pipelined, ok := source.(io.WriterTo); ok {
		_, err := pipelined.WriteTo(to)
		return err
	}
	_, err := io.Copy(to, io.LimitReader(source, opened.Size))
	return err
}

// receiver lets a stop interrupt the copy of a large file, and ends that of one which keeps growing.
type receiver struct {
	ctx  context.Context
	to   io.Writer
	room int64
	err  error
}

func (r *receiver) Write(p []byte) (n int, err error) {
	if r.room -= int64(len(p)); r.room < 0 {
		r.err = ErrChanged
	} else if r.err = r.ctx.Err(); r.err == nil {
		n, r.err = r.to.Write(p)
	}
	return n, r.err
}
