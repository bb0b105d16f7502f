package compress

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"github.com/ulikunitz/xz"
)

func newXZWriter(to io.Writer, level int) (io.WriteCloser, error) {
	dictionaryKB := [...]int{256, 1 << 10, 2 << 10, 4 << 10, 4 << 10, 8 << 10, 8 << 10, 16 << 10, 32 << 10, 64 << 10} // as in xz(1)
	return xz.WriterConfig{DictCap: dictionaryKB[level] << 10}.NewWriter(to)
}

// xzReader demands a footer, since the library takes a stream that is cut between two blocks for a whole one.
type xzReader struct {
	plain  io.Reader
	footer xzFooter
}

func newXZReader(from io.Reader) (_ io.Reader, err error) {
	r := &xzReader{}
	r.plain, err = xz.ReaderConfig{DictCap: MaxWindow}.NewReader(bufio.NewReader(io.TeeReader(from, &r.footer)))
	return r, err
}

func (r *xzReader) Read(p []byte) (int, error) {
	n, err := r.plain.Read(p)
	if errors.Is(err, io.EOF) && !r.footer.valid() {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

const xzFooterBytes = 12

// xzFooter keeps the last bytes written to it, but for the zeros that may pad a stream.
type xzFooter struct {
	last  []byte
	zeros int
}

func (f *xzFooter) Write(p []byte) (int, error) {
	filled := bytes.TrimRight(p, "\x00")
	if len(filled) > 0 {
		f.last = append(f.last, make([]byte, f.zeros)...)
		f.last = append(f.last, filled[max(len(filled)-xzFooterBytes, 0):]...)
		f.last, f.zeros = f.last[max(len(f.last)-xzFooterBytes, 0):], 0
	}
	f.zeros = min(f.zeros+len(p)-len(filled), xzFooterBytes)
	return len(p), nil
}

func (f *xzFooter) valid() bool {
	return len(f.last) == xzFooterBytes && string(f.last[10:]) == "YZ" && binary.LittleEndian.Uint32(f.last) == crc32.ChecksumIEEE(f.last[4:10])
}
