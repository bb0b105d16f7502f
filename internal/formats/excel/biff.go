package excel

import (
	"bufio"
	"io"
	"unicode/utf16"
)

// An xls workbook is a row of records, described in [MS-XLS] under these names.
const (
	biffFormula     = 0x0006
	biffEOF         = 0x000a
	biffDate1904    = 0x0022
	biffFilePass    = 0x002f
	biffContinue    = 0x003c
	biffBoundSheet8 = 0x0085
	biffMulRk       = 0x00bd
	biffRString     = 0x00d6
	biffXF          = 0x00e0
	biffSST         = 0x00fc
	biffLabelSst    = 0x00fd
	biffNumber      = 0x0203
	biffLabel       = 0x0204
	biffBoolErr     = 0x0205
	biffString      = 0x0207
	biffRK          = 0x027e
	biffFormat      = 0x041e
	biffBOF         = 0x0809
)

// biff reads records and their fields. After an error it gives zeros, so err need only be checked once for a record.
type biff struct {
	from   *bufio.Reader
	kind   uint16
	data   []byte // what is left of the record
	buffer []byte
	err    error
}

func newBIFF(stream *io.SectionReader, offset int64) *biff {
	return &biff{from: bufio.NewReader(io.NewSectionReader(stream, offset, stream.Size()))}
}

// advance moves to the next record, and tells whether it could.
func (b *biff) advance() bool {
	var head [4]byte
	if b.data = nil; b.err == nil {
		b.err = readFull(b.from, head[:])
	}
	if b.err == nil {
		b.kind, b.buffer = le.Uint16(head[:]), append(b.buffer[:0], make([]byte, le.Uint16(head[2:]))...)
		b.data, b.err = b.buffer, readFull(b.from, b.buffer)
	}
	return b.err == nil
}

// goOn moves to the record that continues a long one.
func (b *biff) goOn() {
	if b.advance() && b.kind != biffContinue {
		b.err = errDamaged
	}
}

func (b *biff) byte() (value byte) {
	for len(b.data) == 0 && b.err == nil {
		b.goOn()
	}
	if b.err == nil {
		value, b.data = b.data[0], b.data[1:]
	}
	return value
}

// number reads an unsigned integer of so many bytes.
func (b *biff) number(size int) (value uint64) {
	for i := range size {
		value |= uint64(b.byte()) << (8 * i)
	}
	return value
}

func (b *biff) int(size int) int { return int(b.number(size)) }

// text reads a string whose length has so many bytes. Where a record ends within it, the next says anew how wide its
// characters are.
func (b *biff) text(lengthSize int) string {
	const wide, phonetic, rich = 1, 4, 8
	length, flags, trailing := b.int(lengthSize), b.byte(), 0
	if flags&rich != 0 {
		trailing += 4 * b.int(2)
	}
	if flags&phonetic != 0 {
		trailing += b.int(4)
	}
	var units []uint16
	for len(units) < length && b.err == nil {
		if len(b.data) == 0 {
			flags = b.byte()
		}
		units = append(units, uint16(b.number(1+int(flags&wide))))
	}
	for ; trailing > 0 && b.err == nil; trailing-- {
		b.byte()
	}
	return string(utf16.Decode(units))
}
