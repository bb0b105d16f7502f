package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go/encoding/thrift"
)

// maxEntries bounds the structures in a footer's lists, each of which takes far more memory than file.
const maxEntries = 1_000_000

var (
	errShort          = errors.New("it ends too early")
	errTooManyEntries = fmt.Errorf("the Parquet file's footer has more than the limit of %d entries", maxEntries)
)

func marshal(value any) ([]byte, error) { return thrift.Marshal(new(thrift.CompactProtocol), value) }

// unmarshal reads the structure that data starts with, and returns its size. The library believes the lengths that it
// reads, so they are first held against the data.
func unmarshal(data []byte, into any) (size int, err error) {
	s := skimmer{cursor: cursor{data: data}}
	if s.skip(typeStruct, 0); s.err != nil {
		return 0, s.err
	}
	size = len(data) - len(s.data)
	return size, thrift.Unmarshal(new(thrift.CompactProtocol), data[:size], into)
}

// The types of Thrift's compact protocol.
const (
	typeStop = iota
	typeTrue
	typeFalse
	typeByte
	typeI16
	typeI32
	typeI64
	typeDouble
	typeBinary
	typeList
	typeSet
	typeMap // which Parquet does not use
	typeStruct
)

type skimmer struct {
	cursor
	entries int
}

func (s *skimmer) skip(kind byte, depth int) {
	const maxDepth = 32
	switch kind {
	case typeTrue, typeFalse, typeByte:
		s.take(1)
	case typeI16, typeI32, typeI64:
		s.uvarint()
	case typeDouble:
		s.take(8)
	case typeBinary:
		s.take(s.uvarint())
	case typeList, typeSet, typeStruct:
		if depth == maxDepth {
			s.fail(errors.New("it nests too deep"))
		} else if kind == typeStruct {
			s.skipFields(depth + 1)
		} else {
			s.skipItems(depth + 1)
		}
	default:
		s.fail(fmt.Errorf("it has the unknown type %d", kind))
	}
}

func (s *skimmer) skipFields(depth int) {
	for head := s.byte(); head != typeStop; head = s.byte() {
		if head>>4 == 0 {
			s.uvarint() // the field's id
		}
		if kind := head & 0xf; kind != typeTrue && kind != typeFalse {
			s.skip(kind, depth)
		}
	}
}

func (s *skimmer) skipItems(depth int) {
	head := s.byte()
	count, kind := uint64(head>>4), head&0xf
	if count == 0xf {
		count = s.uvarint()
	}
	for ; count > 0 && s.err == nil; count-- {
		if s.skip(kind, depth); kind == typeStruct {
			if s.entries++; s.entries > maxEntries {
				s.fail(errTooManyEntries)
			}
		}
	}
}

// cursor takes bytes from the front of data. After a fault it gives zeros, so that one check at the end is enough.
type cursor struct {
	data []byte
	err  error
}

func (c *cursor) fail(err error) {
	if c.data = nil; c.err == nil {
		c.err = err
	}
}

// take returns nil if there are too few bytes.
func (c *cursor) take(n uint64) []byte {
	if n > uint64(len(c.data)) {
		c.fail(errShort)
		return nil
	}
	taken := c.data[:n:n]
	c.data = c.data[n:]
	return taken
}

func (c *cursor) byte() byte {
	if taken := c.take(1); taken != nil {
		return taken[0]
	}
	return 0
}

// prefixed takes bytes that follow their length.
func (c *cursor) prefixed() []byte {
	if size := c.take(4); size != nil {
		return c.take(uint64(binary.LittleEndian.Uint32(size)))
	}
	return nil
}

func (c *cursor) uvarint() uint64 {
	n, size := binary.Uvarint(c.data)
	if size <= 0 {
		c.fail(errShort)
		return 0
	}
	c.data = c.data[size:]
	return n
}

func (c *cursor) varint() int64 {
	n := c.uvarint()
	return int64(n>>1) ^ -int64(n&1)
}
