package parquet

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"
	"unsafe"

	"github.com/parquet-go/parquet-go/format"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/sdk/record"
)

// maxOpenBytes bounds the pages and dictionaries that a reader holds at once, which is one of each for each column.
const maxOpenBytes = 512 << 20

var errTooMuchOpen = fmt.Errorf("the pages of one row need more than the limit of %d MB", maxOpenBytes>>20)

// source is what the column readers of one file share.
type source struct {
	file *io.SectionReader
	open int64
}

// hold replaces what one holder has open.
func (s *source) hold(held *int64, bytes int64) error {
	if s.open, *held = s.open+bytes-*held, bytes; s.open > maxOpenBytes {
		return errTooMuchOpen
	}
	return nil
}

// columnReader reads one column of one row group, a page at a time. An entry is a value or a null, with its levels.
type columnReader struct {
	*column
	source *source
	codec  Codec
	offset int64 // of the next page

	left, leftInPage         int64 // entries, the present one included
	repetition, definition   uint8 // of the present entry; both 0 after the last
	repetitions, definitions runs

	decode                     decoder // nil if the page has indexes
	indexes                    runs
	dictionary                 []record.Value
	pageBytes, dictionaryBytes int64
}

func (r *columnReader) start(chunk *format.ColumnChunk) error {
	meta := &chunk.MetaData
	switch {
	case chunk.FilePath != "":
		return errors.New("its data lies in another file")
	case meta.Type != r.physical || meta.NumValues <= 0:
		return damaged("its chunk does not match the schema")
	}
	r.codec, r.offset, r.left = Codec(meta.Codec), meta.DataPageOffset, meta.NumValues
	if at := meta.DictionaryPageOffset; at > 0 && (at < r.offset || r.offset == 0) {
		r.offset = at
	}
	return r.load()
}

// advance moves to the next entry.
func (r *columnReader) advance() error {
	r.left--
	r.leftInPage--
	return r.load()
}

func (r *columnReader) load() error {
	if r.left == 0 {
		r.repetition, r.definition = 0, 0
		return nil
	}
	for r.leftInPage == 0 {
		if err := r.nextPage(); err != nil {
			return err
		}
	}
	r.repetition, r.definition = uint8(r.repetitions.next()), uint8(r.definitions.next())
	if r.repetitions.err != nil || r.definitions.err != nil {
		return damaged("a page has too few levels")
	}
	return nil
}

// current returns the value of the present entry, and its size.
func (r *columnReader) current() (v record.Value, size int, err error) {
	if r.decode == nil {
		index := r.indexes.next()
		if r.indexes.err != nil || index >= uint64(len(r.dictionary)) {
			return v, 0, damaged("a value is not in the dictionary")
		}
		v = r.dictionary[index]
		return v, len(v.Text()) + len(v.Bytes()), nil
	}
	plain, err := r.decode()
	if err != nil {
		return v, 0, damaged("a page cannot be decoded: %w", err)
	}
	v, err = r.value(plain)
	return v, len(plain), err
}

func (r *columnReader) nextHeader() (*format.PageHeader, error) {
	const maxHeaderBytes = 16 << 20 // it may hold a long minimum and maximum
	rest := r.source.file.Size() - r.offset
	for size := int64(256); ; size *= 16 {
		data, err := readAt(r.source.file, r.offset, min(size, rest))
		if err != nil {
			return nil, err
		}
		header := new(format.PageHeader)
		used, err := unmarshal(data, header)
		if err == nil {
			r.offset += int64(used)
			return header, nil
		}
		if !errors.Is(err, errShort) || size >= min(rest, maxHeaderBytes) {
			return nil, damaged("a page's header cannot be read: %s", err.Error()) // not wrapped, as it may be io.EOF
		}
	}
}

func (r *columnReader) nextPage() error {
	header, err := r.nextHeader()
	if err != nil {
		return err
	}
	stored, size := int64(header.CompressedPageSize), int(header.UncompressedPageSize)
	switch {
	case size < 0:
		return damaged("a page has a negative size")
	case max(stored, int64(size)) > formats.MaxHeld:
		return fmt.Errorf("a page is larger than the limit of %d MB", formats.MaxHeld>>20)
	}
	if err := r.source.hold(&r.pageBytes, max(stored, int64(size))); err != nil {
		return err
	}
	data, err := readAt(r.source.file, r.offset, stored)
	if err != nil {
		return err
	}
	if r.offset += stored; header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(data) {
		return damaged("a page does not match its checksum")
	}
	switch {
	case header.Type == format.DictionaryPage && header.DictionaryPageHeader.Valid:
		return r.readDictionary(&header.DictionaryPageHeader.V, data, size)
	case header.Type == format.DataPage && header.DataPageHeader.Valid:
		return r.openPage(&header.DataPageHeader.V, data, size)
	case header.Type == format.DataPageV2 && header.DataPageHeaderV2.Valid:
		return r.openPageV2(&header.DataPageHeaderV2.V, data, size)
	case header.Type == format.IndexPage:
		return nil
	}
	return damaged("a page has the type %d, and no header for it", header.Type)
}

func (r *columnReader) readDictionary(header *format.DictionaryPageHeader, stored []byte, size int) error {
	data, err := r.codec.decompress(stored, size)
	if err != nil {
		return err
	}
	count := int64(header.NumValues)
	if count < 0 || count > int64(size)+2 || header.Encoding != format.Plain && header.Encoding != plainDictionary {
		return damaged("a dictionary's header does not match its data")
	}
	r.source.open, r.pageBytes = r.source.open-r.pageBytes, 0
	if err := r.source.hold(&r.dictionaryBytes, int64(size)+count*int64(unsafe.Sizeof(record.Value{}))); err != nil {
		return err
	}
	r.decode, _ = r.decoder(format.Plain, data) // every type has this encoding
	r.dictionary = make([]record.Value, count)
	for i := 0; i < len(r.dictionary) && err == nil; i++ {
		r.dictionary[i], _, err = r.current()
	}
	return err
}

func levels(most uint8, data []byte) runs {
	return runs{width: uint64(bits.Len8(most)), cursor: cursor{data: data}}
}

func (r *columnReader) openPage(header *format.DataPageHeader, stored []byte, size int) error {
	data, err := r.codec.decompress(stored, size)
	if err != nil {
		return err
	}
	page := cursor{data: data}
	take := func(most uint8, encoding format.Encoding) runs {
		if most == 0 {
			return runs{}
		}
		if encoding != format.RLE {
			err = fmt.Errorf("levels in the encoding %s cannot be read", encoding)
		}
		return levels(most, page.prefixed())
	}
	r.repetitions = take(r.repeats, header.RepetitionLevelEncoding)
	r.definitions = take(r.defined, header.DefinitionLevelEncoding)
	if err != nil {
		return err
	}
	return r.openValues(header.NumValues, header.Encoding, page.data)
}

func (r *columnReader) openPageV2(header *format.DataPageHeaderV2, stored []byte, size int) (err error) {
	page := cursor{data: stored}
	r.repetitions = levels(r.repeats, page.take(uint64(header.RepetitionLevelsByteLength)))
	r.definitions = levels(r.defined, page.take(uint64(header.DefinitionLevelsByteLength)))
	data := page.data
	if size -= len(stored) - len(data); page.err != nil || size < 0 {
		return damaged("a page is shorter than its levels")
	}
	if header.IsCompressed.V || !header.IsCompressed.Valid {
		if data, err = r.codec.decompress(data, size); err != nil {
			return err
		}
	}
	return r.openValues(header.NumValues, header.Encoding, data)
}

func (r *columnReader) openValues(entries int32, encoding format.Encoding, data []byte) (err error) {
	if r.leftInPage = int64(entries); r.leftInPage < 0 || r.leftInPage > r.left {
		return damaged("a page has more values than its column")
	}
	if encoding != plainDictionary && encoding != format.RLEDictionary {
		r.decode, err = r.decoder(encoding, data)
		return err
	}
	r.decode, r.indexes = nil, runs{cursor: cursor{data: data}}
	if r.indexes.width = uint64(r.indexes.byte()); r.indexes.width > 32 {
		return damaged("an index has more than 32 bits")
	}
	return nil
}
