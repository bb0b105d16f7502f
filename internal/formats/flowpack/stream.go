package flowpack

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/weirflow/weir/sdk/record"
)

const (
	magic      = "NiFiFF3"
	longLength = math.MaxUint16
)

func (v Version) appendHead(dst []byte, e Entry) []byte {
	if v == V3 {
		dst = append(dst, magic...)
	}
	dst = appendLength(dst, len(e.Attributes))
	for _, a := range e.Attributes {
		dst = append(appendLength(dst, len(a.Name)), a.Name...)
		dst = append(appendLength(dst, len(a.Value)), a.Value...)
	}
	return binary.BigEndian.AppendUint64(dst, uint64(e.Size))
}

func appendLength(dst []byte, n int) []byte {
	if n < longLength {
		return binary.BigEndian.AppendUint16(dst, uint16(n))
	}
	return binary.BigEndian.AppendUint32(append(dst, 0xFF, 0xFF), uint32(n))
}

type streamReader struct {
	from    *bufio.Reader
	version Version
	number  int
	content content
	err     error // once set, every read gives zero
	budget  int64 // of the present FlowFile's attributes
}

func newStreamReader(r io.Reader, v Version) *streamReader {
	from := bufio.NewReader(r)
	return &streamReader{from: from, version: v, content: content{from: from}}
}

func (r *streamReader) Next() (Entry, error) {
	if r.err == nil {
		_, r.err = io.Copy(io.Discard, &r.content)
	}
	var e Entry
	if r.err == nil {
		if _, r.err = r.from.Peek(1); errors.Is(r.err, io.EOF) {
			r.err = nil
			return Entry{}, io.EOF
		}
		r.number++
		e = r.head()
	}
	if r.err != nil {
		return Entry{}, fmt.Errorf("read FlowFile %d of the package: %w", r.number, r.err)
	}
	r.content.left, e.Content = e.Size, &r.content
	return e, nil
}

func (r *streamReader) head() (e Entry) {
	if r.version == V3 && r.take(int64(len(magic))) != magic {
		r.fail(fmt.Errorf("it does not start with %q, so it is no FlowFile package of version 3", magic))
	}
	count := r.length()
	if count > MaxAttributes {
		r.fail(errTooManyAttributes)
	}
	for r.budget = MaxAttributeBytes; count > 0 && r.err == nil; count-- {
		e.Attributes = append(e.Attributes, record.Attribute{Name: r.text(), Value: r.text()})
	}
	if e.Size = r.integer(8); e.Size < 0 {
		r.fail(errors.New("the size of its content is negative"))
	}
	return e
}

func (r *streamReader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// take grows with what comes, and not with what a length claims.
func (r *streamReader) take(n int64) string {
	var text strings.Builder
	for int64(text.Len()) < n && r.err == nil {
		piece, err := r.from.Peek(min(int(n)-text.Len(), r.from.Size()))
		text.Write(piece)
		_, _ = r.from.Discard(len(piece)) // they are buffered
		r.fail(unexpected(err))
	}
	return text.String()
}

func (r *streamReader) integer(size int64) (n int64) {
	for _, b := range []byte(r.take(size)) {
		n = n<<8 | int64(b)
	}
	return n
}

func (r *streamReader) length() int64 {
	if n := r.integer(2); n != longLength {
		return n
	}
	return r.integer(4)
}

func (r *streamReader) text() string {
	n := r.length()
	if r.budget -= n; r.budget < 0 {
		r.fail(errTooManyAttributes)
	}
	return r.take(n)
}

// content is a reader of a known size, to which an early end is a fault.
type content struct {
	from io.Reader
	left int64
}

func (c *content) Read(p []byte) (int, error) {
	if c.left == 0 {
		return 0, io.EOF
	}
	n, err := c.from.Read(p[:min(int64(len(p)), c.left)])
	if c.left -= int64(n); c.left == 0 {
		return n, nil
	}
	return n, unexpected(err)
}

func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
