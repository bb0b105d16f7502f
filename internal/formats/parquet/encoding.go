package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go/format"
)

const plainDictionary = format.PlainDictionary //nolint:staticcheck // the format's first version has no other

// unpack returns the number of width bits that starts at a bit of data, which must hold it.
func unpack(data []byte, bit, width uint64) (n uint64) {
	for got := uint64(0); got < width; {
		n |= uint64(data[(bit+got)/8]>>((bit+got)%8)) << got
		got += 8 - (bit+got)%8
	}
	return n & (1<<width - 1)
}

// runs decodes small numbers, which come in runs that either repeat one or pack several. With a width of 0 all are 0.
type runs struct {
	cursor
	width  uint64
	left   uint64
	value  uint64
	packed []byte
	bit    uint64
}

func (r *runs) next() uint64 {
	if r.width == 0 {
		return 0
	}
	for r.left == 0 && r.err == nil {
		head := r.uvarint()
		count := min(head>>1, 1<<32)
		if r.packed, r.bit = nil, 0; head&1 == 0 {
			if value := r.take((r.width + 7) / 8); value != nil {
				r.left, r.value = count, unpack(value, 0, r.width)
			}
		} else { // some writers leave out the padding of the last run
			r.packed = r.take(min(count*r.width, uint64(len(r.data))))
			r.left = uint64(len(r.packed)) * 8 / r.width
		}
	}
	if r.left == 0 {
		return 0
	}
	if r.left--; r.packed != nil {
		r.value = unpack(r.packed, r.bit, r.width)
		r.bit += r.width
	}
	return r.value
}

// deltas decodes DELTA_BINARY_PACKED.
type deltas struct {
	cursor
	miniblocks, each uint64 // in a block, and values in each
	left             uint64
	started          bool
	value, least     int64

	widths        []byte // of the block's remaining miniblocks
	packed        []byte
	width, offset uint64
}

func newDeltas(data []byte) deltas {
	const maxBlock = 1 << 24
	d := deltas{cursor: cursor{data: data}}
	block := d.uvarint()
	d.miniblocks, d.left, d.value = d.uvarint(), d.uvarint(), d.varint()
	if d.miniblocks == 0 || block > maxBlock || block < d.miniblocks || block/d.miniblocks%8 != 0 {
		d.fail(errors.New("its blocks have an impossible size"))
		return d
	}
	d.each = block / d.miniblocks
	d.offset = d.each
	return d
}

func (d *deltas) nextMiniblock() {
	if len(d.widths) == 0 {
		d.least, d.widths = d.varint(), d.take(d.miniblocks)
	}
	if d.err != nil {
		return
	}
	if d.width, d.widths, d.offset = uint64(d.widths[0]), d.widths[1:], 0; d.width > 64 {
		d.fail(errors.New("a difference has more than 64 bits"))
	}
	d.packed = d.take(min(d.each*d.width/8, uint64(len(d.data))))
}

func (d *deltas) next() int64 {
	if d.left == 0 {
		d.fail(errShort)
	}
	if d.left--; !d.started {
		d.started = true
		return d.value
	}
	if d.offset == d.each && d.err == nil {
		d.nextMiniblock()
	}
	if (d.offset+1)*d.width > 8*uint64(len(d.packed)) {
		d.fail(errShort)
	}
	if d.err == nil {
		d.value += d.least + int64(unpack(d.packed, d.offset*d.width, d.width))
		d.offset++
	}
	return d.value
}

// rest returns what follows the numbers. It works on a copy, so they can still be read.
func (d deltas) rest() cursor {
	for left := max(d.left, 1) - 1; left > 0 && d.err == nil; left -= min(left, d.each) {
		d.nextMiniblock()
	}
	return d.cursor
}

// decoder gives the bytes of a page's values, one by one. Those of a byte array never change.
type decoder func() ([]byte, error)

func (c *column) decoder(encoding format.Encoding, data []byte) (decoder, error) {
	isBytes := c.physical == format.ByteArray || c.physical == format.FixedLenByteArray
	switch {
	case encoding == format.Plain && c.physical == format.Boolean:
		return booleans(&runs{width: 1, packed: data, left: 8 * uint64(len(data))}), nil
	case encoding == format.RLE && c.physical == format.Boolean:
		whole := cursor{data: data}
		return booleans(&runs{width: 1, cursor: cursor{data: whole.prefixed()}}), nil
	case encoding == format.Plain:
		return c.plain(data), nil
	case encoding == format.ByteStreamSplit && c.width > 0 && len(data)%c.width == 0:
		joined, count := make([]byte, len(data)), len(data)/c.width
		for i, b := range data {
			joined[i%count*c.width+i/count] = b
		}
		return c.plain(joined), nil
	case encoding == format.DeltaBinaryPacked && c.isInteger():
		numbers, room := newDeltas(data), make([]byte, 8)
		return func() ([]byte, error) {
			binary.LittleEndian.PutUint64(room, uint64(numbers.next()))
			return room, numbers.err
		}, nil
	case encoding == format.DeltaLengthByteArray && c.physical == format.ByteArray:
		return afterLengths(data), nil
	case encoding == format.DeltaByteArray && isBytes:
		return c.withPrefixes(data), nil
	}
	return nil, fmt.Errorf("the encoding %s (%d) cannot be read for %s", encoding, encoding, c.physical)
}

func booleans(bits *runs) decoder {
	room := make([]byte, 1)
	return func() ([]byte, error) {
		room[0] = byte(bits.next())
		return room, bits.err
	}
}

func (c *column) plain(data []byte) decoder {
	values := cursor{data: data}
	return func() (value []byte, _ error) {
		if c.width == 0 {
			value = values.prefixed()
		} else {
			value = values.take(uint64(c.width))
		}
		return value, values.err
	}
}

func afterLengths(data []byte) decoder {
	lengths := newDeltas(data)
	values := lengths.rest()
	return func() ([]byte, error) {
		value := values.take(uint64(int32(lengths.next())))
		if lengths.err != nil {
			return nil, lengths.err
		}
		return value, values.err
	}
}

// withPrefixes decodes values that each start with a part of the one before.
func (c *column) withPrefixes(data []byte) decoder {
	prefixes := newDeltas(data)
	suffixes := afterLengths(prefixes.rest().data)
	var last []byte
	return func() ([]byte, error) {
		shared := int(int32(prefixes.next()))
		suffix, err := suffixes()
		switch {
		case err != nil || prefixes.err != nil:
			return nil, errors.Join(err, prefixes.err)
		case shared < 0 || shared > len(last) || c.width > 0 && shared+len(suffix) != c.width:
			return nil, errors.New("a value has an impossible length")
		}
		last = append(last[:shared:shared], suffix...) // a copy, unless there is nothing to add
		return last[:len(last):len(last)], nil
	}
}
