package hdfs

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/pierrec/lz4/v4"
)

// Hadoop's LZ4 is not the lz4 tool's. It is groups: a plain length, and then raw blocks, each after its packed length.

const (
	lz4Block    = 128 << 10 // Hadoop's reader has 256 KB for a block, packed or not
	maxLZ4Block = 64 << 20
)

func packLZ4(to io.Writer, from io.Reader) error {
	const header = 8
	var compressor lz4.Compressor
	plain, group := make([]byte, lz4Block), make([]byte, header+lz4.CompressBlockBound(lz4Block))
	for {
		n, err := io.ReadFull(from, plain)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
			return err
		}
		size, err := compressor.CompressBlock(plain[:n], group[header:])
		if err != nil {
			return err
		}
		binary.BigEndian.PutUint32(group, uint32(n))
		binary.BigEndian.PutUint32(group[4:], uint32(size))
		if _, err := to.Write(group[:header+size]); err != nil {
			return err
		}
	}
}

var errNotLZ4 = errors.New("decompress as LZ4: the content is cut short, or is not in Hadoop's framing")

func unpackLZ4(to io.Writer, from io.Reader) error {
	const maxRatio = 255
	var packed bytes.Buffer
	var plain []byte
	for left := 0; ; {
		var length uint32
		if err := binary.Read(from, binary.BigEndian, &length); errors.Is(err, io.EOF) && left == 0 {
			return nil
		} else if err != nil {
			return errNotLZ4
		}
		if left == 0 {
			left = int(length)
			continue
		}
		if packed.Reset(); length > maxLZ4Block {
			return fmt.Errorf("%w, or has a block above %d MB", errNotLZ4, maxLZ4Block>>20)
		}
		if _, err := io.CopyN(&packed, from, int64(length)); err != nil {
			return errNotLZ4
		}
		if room := min(left, maxLZ4Block, maxRatio*packed.Len()); room > len(plain) {
			plain = make([]byte, room)
		}
		n, err := lz4.UncompressBlock(packed.Bytes(), plain)
		if left -= n; err != nil || left < 0 {
			return errNotLZ4
		}
		if _, err := to.Write(plain[:n]); err != nil {
			return err
		}
	}
}
